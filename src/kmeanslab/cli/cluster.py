"""`kmeanslab cluster`: its options. The work is in cluster_job.py, so that --help loads nothing."""

from pathlib import Path
from typing import Any

import click

from kmeanslab.cli.shared import output_options, reading_options, run_job
from kmeanslab.cluster.registry import METRICS
from kmeanslab.errors import InputError
from kmeanslab.options import SCALES, parse_ks, parse_size
from kmeanslab.segment.methods import HINT_METHODS


def _ks(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...]:
    try:
        return () if text is None else tuple(sorted(set(parse_ks(text))))
    except InputError as error:
        raise click.BadParameter(str(error)) from None


def _size(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else parse_size(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command("cluster")
@click.argument(
    "files",
    metavar="FILE",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, path_type=Path),
)
@click.option(
    "-k",
    "k",
    metavar="K",
    callback=_ks,
    help="Clusters: 3, or 2..20 or 3,5,8 to choose from.  [default: the hints' classes, or 2..10]",
)
@click.option(
    "--hints",
    metavar="COLUMN",
    help="Labels that may be partly wrong or missing. Clusters take their names.",
)
@output_options("clusters")
@click.option(
    "--scale",
    type=click.Choice(SCALES),
    default="auto",
    show_default=True,
    help="auto puts columns in different units on one footing, and tames skew.",
)
@click.option(
    "--metric",
    type=click.Choice(METRICS),
    help="cosine compares the rows' directions alone.  [default: euclidean, or cosine for --text]",
)
@click.option(
    "--min-size",
    metavar="N",
    callback=_size,
    help="The fewest rows in a cluster: a count such as 50, or a share such as 0.1 or 10%.",
)
@click.option("--max-size", metavar="N", callback=_size, help="The most rows, likewise.")
@click.option(
    "--quick",
    is_flag=True,
    help="Search briefly, for large sets of embeddings. The cost is higher.",
)
@click.option("--pca", metavar="N", type=click.IntRange(1), help="Fit after PCA to N dimensions.")
@click.option("--soft", is_flag=True, help="Add each row's membership of each cluster.")
@click.option(
    "--beta",
    metavar="X",
    type=click.FloatRange(0, 1e300, min_open=True),
    help="How sharp the memberships are.  [default: from the data]",
)
@click.option(
    "--method",
    metavar="NAME",
    type=click.Choice(HINT_METHODS),
    help="guided keeps the hints' classes; auto, lloyd, nguyen and others seek a low cost.  "
    "[default: guided, or auto if K is below the number of classes]",
)
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="The random seed.")
@click.option(
    "--graph", is_flag=True, help="FILE is an edge list. Several files are snapshots of one graph."
)
@click.option(
    "--dimensions",
    metavar="N",
    type=click.IntRange(1),
    help="Of a graph's spectral embedding.  [default: K - 1, or 2 for several K]",
)
@click.option(
    "--unit-rows/--no-unit-rows",
    default=True,
    help="Scale each node's point to length 1, so that its degree has no say.  [default: on]",
)
@reading_options()
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Find the segments of FILE, and write labels, centres, a model, a summary and a page.

    FILE is a CSV or TSV file (also compressed), a workbook, a Parquet file or folder, .npy, .npz,
    a sparse matrix (.npz or .mtx), an image or an edge list; - is standard input. A COLUMN is a
    name, or a number from 1. --hints and --truth may also name a file with one label for each row,
    as FILE or FILE:COLUMN. With an earlier result as the hints, the page shows who moved, joined
    and left.

    \b
      kmeanslab cluster sales.csv
      kmeanslab cluster sales.csv -k 5 --categories --ignore churned
      kmeanslab cluster tickets.csv --text message -k 20
      kmeanslab cluster april.xlsx --id customer --hints march-clusters/labels.csv
    """
    if options["method"] not in (None, "auto") and options["hints"] is None:
        raise click.UsageError("--method needs --hints.")
    if options["beta"] is not None and not (options["soft"] and options["beta"] > 0):
        raise click.UsageError("--beta needs --soft, and a number above 0.")
    hints = () if options["hints"] is None else (options["hints"],)
    run_job(context, "cluster_job", options["files"], hints=hints)
