"""The kmeanslab command. A subcommand's module loads only when that subcommand is called."""

from importlib import import_module
from typing import Any

import click

from kmeanslab.errors import InputError
from kmeanslab.process import collect_garbage_rarely

#: name -> (the module here that defines `command`, a line for --help)
COMMANDS: dict[str, tuple[str, str]] = {
    "cluster": ("cluster", "Cluster the rows of a table, an array or a graph."),
    "assign": ("assign", "Put new rows into the segments of a saved model."),
    "quantize": ("quantize", "Redraw an image in K colours."),
    "init": ("init", "Write a commented config.yaml to start from."),
    "run": ("run", "Run the studies of ./config.yaml with Snakemake."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"{__name__}.{COMMANDS[cmd_name][0]}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly on this one
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException(f"Out of memory. {error}") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kmeanslab")
def main() -> None:
    """Cluster a file, reduce an image's colours, or run whole k-means studies."""
    collect_garbage_rarely()
