"""The demo through a real SLURM. `make test-slurm` starts one."""

import os
import subprocess

import pytest
from projects import ROOT, Project, assert_same_tables

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("KMEANSLAB_TEST_SLURM" not in os.environ, reason="run `make test-slurm`"),
]
# The test's SLURM keeps no accounts, and its jobs are short.
FOR_THE_TEST = [
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
    *("--retries", "0"),
]


def submitted():
    listing = ["squeue", "--noheader", "--states=all", "--format=%T %k"]
    return subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_demo_is_the_same_on_slurm(demo_results, tmp_path):
    cluster = Project(tmp_path / "cluster")
    # An empty cache, so that jobs which start together compile into it.
    cluster.environment["NUMBA_CACHE_DIR"] = str(tmp_path / "kernels")
    cluster.run("--profile", ROOT / "profiles" / "slurm", *FOR_THE_TEST)
    assert_same_tables(cluster.folder / "results", demo_results, rtol=1e-9)

    jobs = submitted()
    assert all(job.startswith("COMPLETED") for job in jobs)
    assert any("prepare" in job for job in jobs)
    assert not any("stamp" in job for job in jobs)
    assert 0 < sum("fits" in job for job in jobs) < len(cluster.fits()) / 5
    assert "Nothing to be done" in cluster.run()


def test_a_download_stays_on_the_submitting_host(mirror, tmp_path):
    Project(tmp_path).run(
        "data/raw/seeds_dataset.txt", "--profile", ROOT / "profiles" / "slurm", *FOR_THE_TEST
    )
    assert (tmp_path / "data/raw/seeds_dataset.txt").exists()
    assert not any("fetch" in job for job in submitted())
