"""Run a study on one of its images."""

from pathlib import Path

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0], snakemake.threads):
    from kmeanslab.study.tasks.images import run_image

    run_image(snakemake.output[0], Path(snakemake.input.image), **snakemake.params.settings)
