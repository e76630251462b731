"""What jobs ask of a cluster, and that they keep to their threads."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from projects import Project, runs_of

from kmeanslab.study.resources import Shape, needs_for

COUNTING = """
import json, pathlib, numba, scipy.linalg, threadpoolctl
from kmeanslab.kernels.threads import thread_count
class Counting:
    def __init__(self, n_clusters):
        pass
    def fit(self, X):
        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        counts = [numba.config.NUMBA_NUM_THREADS, thread_count(), *pools]
        pathlib.Path("threads.json").write_text(json.dumps(counts))
        self.labels_ = [0] * len(X)
"""


def test_needs_follow_the_size():
    small, large = (needs_for(Shape(rows, 128), passes=10_000) for rows in (1000, 8_000_000))
    assert small.is_small
    assert not large.is_small
    assert all(less < more for less, more in zip(small, large, strict=True))
    assert large.mem_mb > 8_000_000 * 128 * 4 / 1e6


@pytest.mark.slow
@pytest.mark.parametrize("gpu", [False, True])
def test_the_training_asks_for_a_gpu_where_there_is_one(tmp_path, gpu):
    project = Project(tmp_path, {"gpu": gpu})
    planned = project.run("cifar10_resnet18", "--dry-run")
    training = re.search(r"rule train_resnet18:.*?resources: (.*?)\n", planned, re.DOTALL)[1]
    assert ("gpu=1" in training) == gpu
    assert planned.count("gpu=") == gpu
    assert re.search(r"rule fetch:\s+output: data/raw/resnet18", planned)


@pytest.mark.slow
def test_a_job_keeps_to_its_threads(tmp_path):
    counting = {"name": "counting", "estimator": "counting.py:Counting"}
    study = {"dataset": "d", "algorithms": counting, "k": 1, "repeats": 1}
    project = Project(tmp_path, {"datasets": {"d": {"path": "d.npy"}}, "studies": {"s": study}})
    project.environment["NUMBA_NUM_THREADS"] = "4"
    np.save(tmp_path / "d.npy", np.eye(3))
    (tmp_path / "counting.py").write_text(COUNTING)
    project.run(*runs_of("s"), "--cores", "4")
    assert set(json.loads((tmp_path / "threads.json").read_text())) == {1}


@pytest.mark.slow
@pytest.mark.parametrize(("profile", "cores"), [("cores: 1", 1), ("quiet: host", os.cpu_count())])
def test_a_users_profile_decides_the_cores(tmp_path, profile, cores):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "config.yaml").write_text(profile)
    command = [sys.executable, "-m", "kmeanslab.cli", "run", "compile_kernels", "--profile", "mine"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"Provided cores: {cores}" in done.stderr
