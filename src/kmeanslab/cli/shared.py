"""What `cluster` and `assign` have in common on the command line."""

import shlex
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, get_args

import click
from click.core import ParameterSource

from kmeanslab.cli.console import as_options, say, showing_progress
from kmeanslab.cli.streams import DASH, as_files
from kmeanslab.errors import InputError
from kmeanslab.io.settings import ReadSettings
from kmeanslab.options import TABLE_FORMATS


class Printout(NamedTuple):
    results: list[str]  # for standard output
    warnings: list[str]  # for standard error


def reading_options(without: Collection[str] = ()) -> Callable[[Any], Any]:
    """An option for each field of `ReadSettings` that has a help text."""

    def decorate(command: Any) -> Any:
        for setting in reversed(fields(ReadSettings)):
            if not setting.metadata or setting.name in without:
                continue
            flag, (kind, *_) = (
                setting.name.replace("_", "-"),
                get_args(setting.type) or (setting.type,),
            )
            default = "auto" if setting.name == "missing" else setting.default  # unlike a config
            command = click.option(
                f"--{flag}/--no-{flag}" if kind is bool and default is None else f"--{flag}",
                type=kind,
                default=default,
                multiple=default == (),
                show_default=bool(default),
                **setting.metadata | ({"is_flag": True} if default is False else {}),
            )(command)
        return command

    return decorate


def output_options(ending: str) -> Callable[[Any], Any]:
    out = click.option(
        "--out",
        "-o",
        metavar="DIR",
        type=click.Path(file_okay=False, allow_dash=True, path_type=Path),
        help=f"The folder to write to, or - for the labels alone on standard output.  "
        f"[default: NAME-{ending}]",
    )
    form = click.option(
        "--format",
        type=click.Choice(TABLE_FORMATS),
        default="csv",
        show_default=True,
        help="Of the tables that are written.",
    )
    force = click.option(
        "--force", is_flag=True, help="Replace another input's results, or files of the same names."
    )
    scheduler = click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Let this Dask cluster read a Parquet folder, and write the labels as Parquet parts.",
    )
    return lambda command: out(form(force(scheduler(command))))


def run_job(context: click.Context, module: str, files: tuple[Path, ...], **reading: Any) -> None:
    """Call `run` of a module here, which is loaded only now, so that --help is quick."""
    options, spell = context.params, partial(as_options, command=context.command)
    given = {f.name: options[f.name] for f in fields(ReadSettings) if f.name in options}
    module = module if options["scheduler"] is None else "distributed_job"
    try:
        with showing_progress(), as_files(files) as paths:
            run = import_module(f"kmeanslab.cli.{module}").run
            printout = run(paths, options, ReadSettings(**given | reading), _retype(context), spell)
    except InputError as error:
        raise InputError(spell(str(error))) from error
    for line in printout.warnings:
        say(spell(line), err=True)
    for line in printout.results:
        say(line, err=options["out"] == DASH)


def _retype(context: click.Context) -> str:
    """The command line, quoted for a shell. Files go by their names alone, as pages are shared."""
    words = ["kmeanslab", str(context.command.name)]
    for option in context.command.params:
        name, flag = str(option.name), option.opts[0]
        value = context.params[name]
        items = value if isinstance(value, tuple) else [value]
        if context.get_parameter_source(name) is ParameterSource.DEFAULT or name in (
            "out",
            "force",
            "scheduler",
        ):
            continue
        if isinstance(option, click.Argument):
            words += [path.name for path in items]
        elif isinstance(value, bool):
            words.append(flag if value else option.secondary_opts[0])
        elif name == "k":
            run = len(value) > 2 and value[-1] - value[0] == len(value) - 1
            words += [flag, f"{value[0]}..{value[-1]}" if run else ",".join(map(str, value))]
        else:
            words += [word for item in items for word in (flag, str(item))]
    return shlex.join(words)


def size_lines(names: list[str], sizes: list[int], texts: list[str], most: int = 20) -> list[str]:
    """A line for each segment: its name, its size and a text."""
    width, digits = min(30, max(map(len, names))), len(f"{max(sizes):,}")
    lines = [
        f"  {name:<{width}}  {size:>{digits},} {'row ' if size == 1 else 'rows'} "
        f"{size / sum(sizes):>4.0%}  {text}".rstrip()
        for name, size, text in zip(names[:most], sizes, texts, strict=False)
    ]
    return lines + [f"  and {len(names) - most:,} more"] * (len(names) > most)
