"""Make the hints for one data set and K."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.store import Prepared
    from kmeanslab.study.tasks.predict import predict

    names = ("reference", "clustered", "probabilities", "downloads")
    inputs = {name: snakemake.input[name] for name in names if snakemake.input[name]}
    data = Prepared(*snakemake.input.data)
    predict(snakemake.output.hints, data, inputs, **snakemake.params.settings)
