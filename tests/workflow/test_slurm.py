"""The demo through a real SLURM. `make test-slurm` starts one."""

import os
import subprocess

import numpy as np
import pytest
from projects import ROOT, Project, assert_same_tables

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("KMEANSLAB_TEST_SLURM" not in os.environ, reason="run `make test-slurm`"),
]
# The test's jobs are short. Its SLURM keeps no accounts, which the profile must bear as it is.
FOR_THE_TEST = [
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
    *("--retries", "0"),
]


def submitted():
    listing = ["squeue", "--noheader", "--states=all", "--format=%T %C %m %k %j"]
    return subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.parametrize("targets", [["demo_wine"], []], ids=["one_study", "whole"])
def test_the_demo_is_the_same_on_slurm(tmp_path, targets):
    cluster, local = Project(tmp_path / "cluster"), Project(tmp_path / "local")
    if not targets:  # an empty cache, so that jobs which start together compile into it
        cluster.environment["NUMBA_CACHE_DIR"] = str(tmp_path / "kernels")
    local.run(*targets)
    earlier = submitted()
    cluster.run(*targets, "--profile", ROOT / "profiles" / "slurm", *FOR_THE_TEST)
    assert_same_tables(cluster.folder / "results", local.folder / "results", rtol=1e-9)

    jobs = [job for job in submitted() if job not in earlier and not job.endswith("dask-worker")]
    assert all(job.startswith("COMPLETED") for job in jobs)
    assert any("prepare" in job for job in jobs)
    for _, cpus, megabytes, _ in (job.split(maxsplit=3) for job in jobs if "fits" in job):
        assert (cpus, float(megabytes.removesuffix("M")) < 1000) == ("1", True)  # as one fit needs
    assert 0 < sum("fits" in job for job in jobs) < len(cluster.fits()) / 5
    assert "Nothing to be done" in cluster.run(*targets)


def test_a_download_stays_on_the_submitting_host(mirror, tmp_path):
    Project(tmp_path).run(
        "data/raw/seeds_dataset.txt", "--profile", ROOT / "profiles" / "slurm", *FOR_THE_TEST
    )
    assert (tmp_path / "data/raw/seeds_dataset.txt").exists()
    assert not any("fetch" in job for job in submitted())


def test_an_impossible_k_fails_only_its_study_and_shows_its_cause(tmp_path):
    np.savetxt(tmp_path / "six.csv", np.random.default_rng(0).normal(size=(6, 2)), delimiter=",")
    study = {"dataset": "six", "algorithms": "kmeans", "repeats": 1}
    studies = {"good": study | {"k": 2}, "bad": study | {"k": 7}}
    project = Project(tmp_path, {"datasets": {"six": {"path": "six.csv"}}, "studies": studies})
    console = project.fail("--profile", ROOT / "profiles" / "slurm", *FOR_THE_TEST)
    assert "six has 6 rows, so it accepts 1 to 6, not 7" in console
    assert project.table("good").status.tolist() == ["ok"]
    assert "good/report.html" in (tmp_path / "results/report.html").read_text()
