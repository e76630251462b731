"""Train the network."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.train import train

    gpu = bool(snakemake.resources.get("gpu"))
    train(snakemake.output.weights, snakemake.input.downloads, gpu=gpu, **snakemake.params.settings)
