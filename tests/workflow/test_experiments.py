"""Grids, metrics, trained predictors and scores against the true classes, through Snakemake."""

import numpy as np
import pytest
from projects import Project, overlapping_groups
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import confusion_matrix, silhouette_score
from sklearn.naive_bayes import GaussianNB

from kmeanslab.study.outputs import StudyOutputs

pytestmark = pytest.mark.slow
X, GROUPS = overlapping_groups(seed=0)
CODE = """
import numpy as np
from sklearn.metrics import silhouette_score
from sklearn.naive_bayes import GaussianNB
def silhouette(X, labels, truth):
    return silhouette_score(X, labels)
def nothing(X, labels, truth):
    return "good"
class Logged(GaussianNB):
    def fit(self, X, y):
        with open("trained.txt", "a") as log:
            print(*np.bincount(y), *X[:, 0], file=log)
        return super().fit(X, y)
class Sure:
    def __init__(self, k, least):
        self.least = least
    def fit(self, X, y, probabilities):
        assert (probabilities.argmax(axis=1) == y).all()
        self.labels_ = np.where(probabilities.max(axis=1) >= self.least, y, -1)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    sure = {"name": "sure", "estimator": "own.py:Sure", "hinted": True}
    study = {
        "dataset": "d",
        "k": "truth",
        "algorithms": ["hints", "kmeans", sure | {"grid": {"least": [0, 0.99]}}],
        "predictor": [
            {"kind": "truth"},
            {"kind": "classifier", "estimator": "own.py:Logged", "labelled": 4},
        ],
        "corruption_model": "pair",
        "corruption": [0, 1],
        "metrics": {"name": "silhouette", "function": "own.py:silhouette"},
        "repeats": 2,
    }
    config = {"datasets": {"d": {"path": "d.npy", "truth": "groups.txt"}}, "studies": {"s": study}}
    project = Project(tmp_path_factory.mktemp("experiment"), config)
    np.save(project.folder / "d.npy", X)
    np.savetxt(project.folder / "groups.txt", np.array(["a", "b", "c"])[GROUPS], "%s")
    (project.folder / "own.py").write_text(CODE)
    project.score()
    return project


def cells(project, query):
    outputs = StudyOutputs(project.folder / "results/s")
    rows = project.table("s").query(query).to_dict("records")
    assert rows
    return [(row, outputs.labels(row)) for row in rows]


def test_each_cell_has_one_row_and_k_is_the_number_of_classes(project):
    runs = project.table("s")
    cell = ["algorithm", "param_least", "predictor", "corruption", "repeat"]
    assert len(runs) == len(runs.drop_duplicates(cell)) == 4 * 2 * 2 * 2
    assert set(runs.k) == {3}
    assert set(runs.status) == {"ok"}
    assert runs.param_least.isna().equals(runs.algorithm != "sure")


def test_accuracy_goes_by_name_with_hints_and_by_the_best_matching_without(project):
    for row, labels in cells(project, "algorithm == 'hints' and predictor == 'truth'"):
        assert (labels == (GROUPS + row["corruption"]) % 3).all()
        assert (row["accuracy"], row["ari"]) == (1 - row["corruption"], 1)
    for row, labels in cells(project, "algorithm == 'kmeans'"):
        counts = confusion_matrix(GROUPS, labels)
        best = counts[linear_sum_assignment(counts, maximize=True)].sum()
        assert row["accuracy"] == pytest.approx(best / len(X))


def test_the_classifier_sees_new_rows_each_repeat_and_its_probabilities_arrive(project):
    trainings = np.loadtxt(project.folder / "trained.txt")
    assert (trainings[:, :3] == 4).all()
    assert set(trainings[0, 3:]) != set(trainings[1, 3:])
    query = "algorithm == 'sure' and predictor == 'classifier' and corruption == 0"
    for row, labels in cells(project, query):
        seen = np.isin(X[:, 0], trainings[row["repeat"], 3:])
        shares = GaussianNB().fit(X[seen], GROUPS[seen]).predict_proba(X)
        expected = np.where(shares.max(axis=1) >= row["param_least"], shares.argmax(axis=1), -1)
        assert (labels == expected).all()
        assert row["accuracy"] == pytest.approx(np.mean(expected == GROUPS))


def test_a_metric_is_computed_for_every_cell(project):
    for row, labels in cells(project, "k == 3"):
        assert row["silhouette"] == pytest.approx(silhouette_score(X, labels))


def test_a_new_value_fits_only_itself_and_a_new_metric_nothing(project):
    study = project.config["studies"]["s"]
    study["algorithms"][2]["grid"]["least"].insert(1, 0.5)
    (project.folder / "rows.py").write_text("def count(X, labels, truth): return len(truth)")
    study["metrics"] = {"name": "rows", "function": "rows.py:count"}
    assert project.score() == {("s", "d", "none", "sure@least=0.5", "truth")}
    assert set(project.table("s").rows) == {90}
    (project.folder / "rows.py").write_text("def count(X, labels, truth): return truth.max()")
    assert project.score() == set()
    assert set(project.table("s").rows) == {2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"metrics": {"name": "m", "function": "own.py:nothing"}},
            "metrics: m: own.py:nothing must",
        ),
        ({"metrics": {"name": "m", "function": "math.sqrt"}}, "studies.s.metrics: m: math:sqrt"),
        (
            {"predictor": {"kind": "truth", "labelled": 51}},
            "predictor.labelled: the smallest class",
        ),
        (
            {"algorithms": {"name": "g", "estimator": "sklearn.cluster.Birch", "grid": {"x": 1}}},
            "algorithms: g.grid: sklearn.cluster:Birch: got an unexpected keyword argument 'x'",
        ),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    (tmp_path / "own.py").write_text(CODE)
    study = {"dataset": "iris", "algorithms": "kmeans", "k": 3, "repeats": 1} | settings
    console = Project(tmp_path, {"studies": {"s": study}}).fail("results/s/runs.csv")
    assert message in console
    assert "Traceback" not in console
