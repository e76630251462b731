"""`kmeanslab assign`: its options. The work is in assign_job.py, so that --help loads nothing."""

from pathlib import Path
from typing import Any

import click

from kmeanslab.cli.shared import output_options, reading_options, run_job

_SETTLED_BY_THE_MODEL = (
    "truth",
    "features",
    "ignore",
    "categories",
    "weights",
    "column_weights",
    "text",
)


@click.command("assign")
@click.argument("model", metavar="FOLDER_OR_MODEL", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@output_options("assigned")
@reading_options(without=_SETTLED_BY_THE_MODEL)
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Put the rows of FILE into the segments of a saved model, and say if the data has drifted.

    FOLDER_OR_MODEL is the folder that `kmeanslab cluster` wrote, or its model.json. FILE needs the
    columns that were clustered, in any order; - is standard input. This writes labels.csv,
    summary.json and report.html.

    \b
      kmeanslab assign march-clusters april.csv --out april
      cat april.csv | kmeanslab assign march-clusters - --out - > labelled.csv
    """
    run_job(context, "assign_job", (options["file"],))
