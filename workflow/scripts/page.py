"""Write a study's tables, figures and page."""

from pathlib import Path
from pkgutil import resolve_name

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0], snakemake.threads):
    from kmeanslab.report.publish import publish

    folder, page = Path(snakemake.output.page).parent, snakemake.params.page
    publish(resolve_name(page["builder"])(folder, **page["arguments"]), folder)
