"""Run a study of blobs."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.blobs import run_blobs

    run_blobs(snakemake.output.runs, snakemake.output.arrays, **snakemake.params.settings)
