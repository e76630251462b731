"""`kmeanslab cluster`: its options. The work is in cluster_job.py, so that --help loads nothing."""

import shlex
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource

from kmeanslab.cli.console import as_options, say, showing_progress
from kmeanslab.cluster.registry import COST_METHODS
from kmeanslab.errors import InputError
from kmeanslab.io.settings import ReadSettings
from kmeanslab.options import SCALES, parse_ks


def _ks(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...]:
    try:
        return () if text is None else tuple(sorted(set(parse_ks(text))))
    except InputError as error:
        raise click.BadParameter(str(error)) from None


def reading_options(command: Any) -> Any:
    """An option for each field of `ReadSettings` that has a help text."""
    for setting in reversed([setting for setting in fields(ReadSettings) if setting.metadata]):
        flag, (kind, *_) = setting.name.replace("_", "-"), get_args(setting.type) or (str,)
        command = click.option(
            f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
            type=kind,
            default=setting.default,
            multiple=setting.default == (),
            show_default=bool(setting.default),
            **setting.metadata,
        )(command)
    return command


@click.command("cluster")
@click.argument("files", metavar="FILE", nargs=-1, required=True, type=click.Path(path_type=Path))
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
@click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.  [default: NAME-clusters]",
)
@click.option(
    "--scale",
    type=click.Choice(SCALES),
    default="none",
    show_default=True,
    help="Use standard where the columns have different units.",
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
    default="auto",
    show_default=True,
    type=click.Choice(COST_METHODS),
    help="How hints are used: auto, lloyd, label_means, ergun, nguyen and others.",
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
@reading_options
@click.option(
    "--force", is_flag=True, help="Replace another input's results, or files of the same names."
)
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Cluster the rows of FILE, and write labels.csv, centres.csv and report.html.

    FILE is a CSV or TSV file (also compressed), a workbook, a Parquet file or folder, .npy, .npz,
    an image or an edge list. A COLUMN is a name, or a number from 1. --hints and --truth may also
    name a file with one label for each row, as FILE or FILE:COLUMN.

    \b
      kmeanslab cluster sales.csv -k 2..10 --scale standard
      kmeanslab cluster sales.xlsx --id customer --hints segment
    """
    if options["method"] != "auto" and options["hints"] is None:
        raise click.UsageError("--method needs --hints.")
    if options["beta"] is not None and not (options["soft"] and options["beta"] > 0):
        raise click.UsageError("--beta needs --soft, and a number above 0.")
    spell = partial(as_options, command=command)
    try:
        with showing_progress():
            from kmeanslab.cli.cluster_job import run

            reading = {field.name: options[field.name] for field in fields(ReadSettings)}
            reading["hints"] = () if options["hints"] is None else (options["hints"],)
            lines = run(options, ReadSettings(**reading), _retype(context), spell)
    except InputError as error:
        raise InputError(spell(str(error))) from error
    for line in lines:
        say(line)


def _retype(context: click.Context) -> str:
    """The command line, quoted for a shell. Files go by their names alone, as pages are shared."""
    words = ["kmeanslab", "cluster", *(path.name for path in context.params["files"])]
    for option in command.params[1:]:
        name, flag = str(option.name), option.opts[0]
        value = context.params[name]
        if context.get_parameter_source(name) is ParameterSource.DEFAULT or name in (
            "out",
            "force",
        ):
            continue
        if isinstance(value, bool):
            words.append(flag if value else option.secondary_opts[0])
        elif name == "k":
            run = len(value) > 2 and value[-1] - value[0] == len(value) - 1
            words += [flag, f"{value[0]}..{value[-1]}" if run else ",".join(map(str, value))]
        else:
            for item in value if isinstance(value, tuple) else [value]:
                words += [flag, str(item)]
    return shlex.join(words)
