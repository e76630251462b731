"""Sample and project one data set for drawing."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.view import view

    view(snakemake.output.view, Prepared(*snakemake.input.data).rows)
