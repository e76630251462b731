"""Run a study of blobs."""

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0], snakemake.threads):
    from kmeanslab.study.tasks.blobs import run_blobs

    run_blobs(snakemake.output.runs, snakemake.output.arrays, **snakemake.params.settings)
