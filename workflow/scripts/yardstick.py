"""Measure one yardstick."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.yardstick import measure

    measure(snakemake.output.costs, Prepared(*snakemake.input.data), **snakemake.params.settings)
