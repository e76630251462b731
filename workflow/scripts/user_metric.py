"""Compute one of the user's metrics for one data set."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.metric import measure

    data = Prepared(*snakemake.input.data)
    measure(snakemake.output.scores, data, snakemake.input.fits, **snakemake.params.settings)
