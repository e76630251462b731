"""What jobs ask of a cluster, and that they keep to their threads."""

import json
import re

import numpy as np
import pytest
from projects import Project, runs_of

from kmeanslab.study.plan.resources import Shape, growing, needs_for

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


def test_needs_follow_the_size_and_grow_on_a_retry():
    small, large = (needs_for(Shape(rows, 128), passes=10_000) for rows in (1000, 8_000_000))
    assert small.is_small
    assert not large.is_small
    assert all(less < more for less, more in zip(small, large, strict=True))
    assert large.mem_mb > 8_000_000 * 128 * 4 / 1e6
    assert [growing(100)(None, attempt) for attempt in (1, 2, 3)] == [100, 200, 400]


@pytest.mark.slow
@pytest.mark.parametrize("gpu", [False, True])
def test_the_training_asks_for_a_gpu_where_there_is_one(tmp_path, gpu):
    project = Project(tmp_path, {"gpu": gpu})
    for library in ("torch", "timm"):  # planning only asks whether they exist
        (tmp_path / f"{library}.py").touch()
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
