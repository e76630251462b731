"""A folder to run the real Snakemake in, and to look at what it did."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
TABLES = ("*/runs.csv", "*/tables/*.csv")


class Project:
    def __init__(self, folder, config=None, root=ROOT):
        self.folder, self.root, self.config = Path(folder), Path(root), config
        self.environment = {"PYTHONPATH": str(self.root / "src")}
        self.folder.mkdir(parents=True, exist_ok=True)

    def command(self, *arguments):
        """The arguments of `subprocess.run` or `Popen`. It first saves `config`."""
        if self.config is not None:
            (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        return {
            "args": [sys.executable, "-m", "snakemake", *arguments, "-s", self.root / "Snakefile"],
            "cwd": self.folder,
            "env": os.environ | self.environment,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "text": True,
        }

    def run(self, *arguments):
        done = subprocess.run(**self.command(*arguments))
        assert done.returncode == 0, done.stdout[-4000:]
        return done.stdout

    def fail(self, *arguments):
        done = subprocess.run(**self.command(*arguments))
        assert done.returncode != 0, done.stdout[-4000:]
        return done.stdout

    def score(self, *studies):
        """Run as far as runs.csv; give each (study, data set, reduction, algorithm, K) fitted."""
        before = self.fits()
        self.output = self.run(*runs_of(*studies or self.config["studies"]))
        return {job for job, written in self.fits().items() if before.get(job) != written}

    def fits(self):
        found = {}
        for path in self.folder.glob("results/*/fits/*/*/*/*.npz"):
            study, _, dataset, reduction, algorithm, name = path.parts[-6:]
            k = name.partition(".")[0][1:]
            k = int(k) if k.isdigit() else k
            found[study, dataset, reduction, algorithm, k] = path.stat().st_mtime_ns
        return found

    def table(self, study, name="runs.csv"):
        return pd.read_csv(self.folder / "results" / study / name)


def runs_of(*studies):
    return [f"results/{study}/runs.csv" for study in studies]


def without_timings(table):
    return table.drop(columns=table.filter(regex="seconds|time"))


def assert_same_results(first, second, rtol=0.0):
    pd.testing.assert_frame_equal(
        without_timings(first), without_timings(second), check_exact=not rtol, rtol=rtol, atol=rtol
    )


def assert_same_tables(first, second, rtol=0.0):
    """Two results/ folders hold the same runs and the same tables, timings aside."""
    names = [
        {path.relative_to(folder) for pattern in TABLES for path in folder.glob(pattern)}
        for folder in (first, second)
    ]
    assert names[0]
    assert names[0] == names[1]
    for name in names[0]:
        assert_same_results(pd.read_csv(first / name), pd.read_csv(second / name), rtol)


def copy_of_checkout(folder):
    """The library and the workflow, to be edited."""
    for name in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "data").mkdir()
    for name in ("Snakefile", "config.yaml", "data/sources.yaml"):
        shutil.copy2(ROOT / name, folder / name)
    return folder


def overlapping_groups(seed, rows=90):
    """Points in three groups that lie near enough for algorithms to differ; and the groups."""
    groups = np.arange(rows) % 3
    return 3 * np.eye(3, 4)[groups] + np.random.default_rng(seed).normal(size=(rows, 4)), groups
