"""Write runs.csv for a study of images."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.score_images import score_images

    score_images(snakemake.output.runs, snakemake.input.fits)
