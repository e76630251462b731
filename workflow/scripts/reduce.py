"""Reduce one data set."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.reduce import reduce

    X = Prepared(*snakemake.input.data).rows
    reduce(Prepared(*snakemake.output), X, **snakemake.params.settings)
