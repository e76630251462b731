"""Prepare one data set."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.prepare import prepare

    prepare(Prepared(*snakemake.output), snakemake.input.downloads, **snakemake.params.settings)
