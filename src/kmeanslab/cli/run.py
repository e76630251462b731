"""kmeanslab run: the packaged workflow, in the current folder."""

import os
import sys
from pathlib import Path

import click

from kmeanslab.workflow import ROOT, SNAKEFILE


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option("--profile", help="A Snakemake profile: `slurm` for ours, or a folder or name.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(profile: str | None, arguments: tuple[str, ...]) -> None:
    """Run the studies of ./config.yaml, or the demo if it has none.

    Your own rules go into ./rules.smk, and are targets too.

    ARGUMENTS go to Snakemake: a study's name, -n to see what would run, --cores 4 and so on.
    """
    options = ["--snakefile", SNAKEFILE]
    if profile and not Path(profile).exists() and (ROOT / "profiles" / profile).is_dir():
        options += ["--profile", str(ROOT / "profiles" / profile)]
    elif profile:  # which may leave the cores open
        options += ["--profile", str(ROOT / "profiles" / "all-cores"), "--profile", profile]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *options, *arguments])
