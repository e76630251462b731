"""Download one source file."""

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0]):
    from kmeanslab.io.download import fetch
    from kmeanslab.io.sources import Source

    fetch(Source(**snakemake.params.source), snakemake.output[0])
