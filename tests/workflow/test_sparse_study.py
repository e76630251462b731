"""A study of sparse rows under cosine, and of text, against brute force."""

import numpy as np
import pandas as pd
import pytest
from projects import Project
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from kmeanslab.study.outputs import StudyOutputs

pytestmark = pytest.mark.slow

IN_TURN = """
import numpy as np, scipy.sparse
class InTurn:
    def __init__(self, n_clusters):
        self.k = n_clusters
    def fit(self, X):
        assert scipy.sparse.issparse(X)
        self.labels_ = np.arange(X.shape[0]) % self.k
"""


def test_sparse_rows_are_scored_by_cosine(tmp_path):
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [30, 20, 10])
    counts = rng.poisson(0.05 + 2 * (np.arange(40) // 10 == groups[:, None]))
    X = counts * rng.lognormal(0, 2, (60, 1))
    sparse.save_npz(tmp_path / "m.npz", sparse.csr_array(X))
    np.save(tmp_path / "y.npy", groups)
    texts = [" ".join(f"w{word}" for word in np.repeat(np.arange(40), row)) for row in counts]
    pd.DataFrame({"body": texts, "group": groups}).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "turn.py").write_text(IN_TURN)
    datasets = {
        "m": {"path": "m.npz", "truth": "y.npy", "metric": "cosine"},
        "t": {"path": "t.csv", "text": "body", "truth": "group"},
    }
    algorithms = [
        "kmeans",
        {"name": "equal", "method": "kmeans", "params": {"max_size": 20}},
        {"name": "turn", "estimator": "turn.py:InTurn"},
    ]
    study = {"dataset": ["m", "t"], "algorithms": algorithms, "k": 3, "repeats": 1}
    project = Project(tmp_path, {"datasets": datasets, "studies": {"s": study}})
    project.run()

    runs = project.table("s").set_index(["dataset", "algorithm"])
    assert (runs.status == "ok").all()
    assert runs.ari["t", "kmeans"] == 1
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)

    def distances(labels):
        return cdist(X, [unit[labels == each].mean(axis=0) for each in range(3)], "cosine")

    assert runs.cost["m", "kmeans"] == pytest.approx(distances(groups).min(axis=1).sum())
    assert runs.cost["m", "turn"] == pytest.approx(distances(np.arange(60) % 3).min(axis=1).sum())
    outputs = StudyOutputs(tmp_path / "results/s")
    run = project.table("s").query("dataset == 'm' and algorithm == 'equal'").iloc[0]
    labels = outputs.labels(run)
    assert np.bincount(labels).tolist() == [20] * 3
    seats = distances(labels).repeat(20, axis=1)
    assert run.cost == pytest.approx(seats[linear_sum_assignment(seats)].sum())
    assert "1 − cos" in (tmp_path / "results/s/report.html").read_text()
