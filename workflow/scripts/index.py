"""Write the page that leads to every study."""

from pathlib import Path

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0], snakemake.threads):
    from kmeanslab.report.index import write_index

    write_index(Path(snakemake.output[0]).parent, snakemake.params.studies)
