"""Measure one yardstick."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.yardstick import measure

    X = Prepared(*snakemake.input.data).rows
    measure(snakemake.output.costs, X, **snakemake.params.settings)
