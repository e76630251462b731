"""Write the page that leads to every study, and report the cells that failed."""

from pathlib import Path

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.report.index import write_index
    from kmeanslab.study.outputs import raise_failures

    results = Path(snakemake.output.done).parents[1]
    write_index(results, snakemake.params.settings["known"])
    raise_failures(results, snakemake.params.settings["asked"])
