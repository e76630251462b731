"""Run the network on one data set."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.classify import classify

    settings, images = snakemake.params.settings, Prepared(*snakemake.input.data).rows
    weights = settings["weights"] or snakemake.input.network[0]
    classify(snakemake.output.probabilities, images, weights, settings["classes"], gpu=False)
