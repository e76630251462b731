"""Write a study's tables, figures and page."""

from importlib import import_module
from pathlib import Path

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.report.publish import publish

    folder, settings = Path(snakemake.output.page).parent, snakemake.params.settings
    publish(import_module(settings["builder"]).report(folder, **settings["options"]), folder)
