"""Turn images into a network's features."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.features import extract

    extract(snakemake.output.features, snakemake.input.downloads, **snakemake.params.settings)
