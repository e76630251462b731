"""kmeanslab run: the packaged workflow, in the current folder."""

import os
import sys
from pathlib import Path

import click

_PACKAGE = Path(__file__).parents[1]


def workflow_folder() -> Path:
    """Where the Snakefile is: inside an installed package, or at the top of a checkout."""
    packaged = _PACKAGE / "_workflow"
    return packaged if packaged.is_dir() else _PACKAGE.parents[1]


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option("--profile", help="A Snakemake profile: `slurm` for ours, or a folder or name.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(profile: str | None, arguments: tuple[str, ...]) -> None:
    """Run the studies of ./config.yaml, or the demo if it has none.

    ARGUMENTS go to Snakemake: a study's name, -n to see what would run, --cores 4 and so on.
    """
    root = workflow_folder()
    options = ["--snakefile", str(root / "Snakefile")]
    if profile:
        ours = root / "profiles" / Path(profile).name
        options += [
            "--profile",
            str(ours) if ours.is_dir() and not Path(profile).exists() else profile,
        ]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *options, *arguments])
