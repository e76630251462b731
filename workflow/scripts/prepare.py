"""Prepare one data set."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.prepare import prepare

    files = [*snakemake.input.downloads, *snakemake.input.features]
    prepare(Prepared(*snakemake.output), files, **snakemake.params.settings)
