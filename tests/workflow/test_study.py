"""A user's study through the real Snakemake, checked against scikit-learn and brute force."""

import itertools
import json
import sys

import numpy as np
import pandas as pd
import pytest
from projects import Project, overlapping_groups, runs_of
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from kmeanslab.errors import InputError
from kmeanslab.study.estimator import Estimator
from kmeanslab.study.outputs import StudyOutputs

X, GROUPS = overlapping_groups(seed=0)
LAST_YEAR = np.where(np.arange(len(X)) < 9, (GROUPS + 1) % 3, GROUPS)  # a tenth are wrong
GMM = {"name": "gmm", "estimator": "sklearn.mixture.GaussianMixture"}
CONFIG = {
    "datasets": {"people": {"path": "p.csv", "id": "id", "truth": "group", "scale": "standard"}},
    "studies": {
        "segments": {
            "dataset": "people",
            "algorithms": ["label_means", "kmeans", GMM],
            "k": 3,
            "reduction": ["pca-2", "none"],
            "predictor": {"kind": "column", "name": "last_year"},
            "corruption": [0, 0.5],
            "repeats": 2,
        }
    },
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("a folder's name"), CONFIG)
    table = pd.DataFrame(X, columns=list("wxyz")).assign(group=GROUPS, last_year=LAST_YEAR)
    table.to_csv(project.folder / "p.csv", index_label="id")
    project.score()
    return project


@pytest.fixture(scope="module")
def runs(project):
    return project.table("segments")


@pytest.fixture(scope="module")
def outputs(project):
    return StudyOutputs(project.folder / "results" / "segments")


def test_there_is_one_row_a_cell_in_the_configs_order(runs):
    axes = ["label_means", "kmeans", "gmm"], ["pca-2", "none"], [0, 0.5], [0, 1]
    cells = runs[["algorithm", "reduction", "corruption", "repeat"]]
    assert list(cells.itertuples(index=False, name=None)) == list(itertools.product(*axes))


def test_only_features_are_clustered(outputs):
    np.testing.assert_allclose(outputs.rows("people"), scale(X), atol=1e-12)


def test_scores_are_those_of_the_stored_centres_and_labels(runs, outputs):
    for row in runs[runs["stored"]].to_dict("records"):
        labels = outputs.labels(row)
        cost = cdist(scale(X), outputs.centres(row), "sqeuclidean").min(axis=1).sum()
        assert row["cost"] == pytest.approx(cost, rel=1e-12)
        means = [scale(X)[labels == label].mean(axis=0) for label in np.unique(labels)]
        stepped = cdist(scale(X), means, "sqeuclidean").min(axis=1).sum()
        assert row["stepped_cost"] == pytest.approx(stepped if row["reduction"] == "none" else cost)
        assert outputs.history(row)[-1, 1] == pytest.approx(row["cost"], rel=1e-14)
        assert row["ari"] == pytest.approx(metrics.adjusted_rand_score(GROUPS, labels))
        assert row["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(GROUPS, labels))
        if row["hinted"]:
            assert row["restored"] == pytest.approx(np.mean(labels == LAST_YEAR))


def test_the_reduced_cost_has_a_column_of_its_own(runs):
    Z = PCA(2).fit_transform(scale(X))
    means = [Z[hint == LAST_YEAR].mean(axis=0) for hint in range(3)]
    row = runs.iloc[0]
    assert row["reduced_cost"] == pytest.approx(cdist(Z, means, "sqeuclidean").min(axis=1).sum())
    assert runs["reduced_cost"].isna().equals(runs["reduction"] == "none")


def test_the_yardsticks_and_the_predictors_accuracy(runs, outputs):
    assert runs["best_known"].max() <= runs["cost"].min() < runs["yardstick"].min()
    np.testing.assert_allclose(runs["cost_over_best"] * runs["best_known"], runs["cost"])
    assert runs["seconds_to_1pct"].notna().equals(runs["cost_over_best"] <= 1.01)
    people = outputs.manifest["datasets"]["people"]
    assert people["one_centre_cost"] == pytest.approx(X.size)
    assert people["by_k"]["3"]["predictor_accuracy"] == pytest.approx(0.9)
    errors = runs.groupby("corruption")["hint_error"].mean()
    assert 0.05 < errors[0] < 0.3 < errors[0.5]


def test_an_algorithm_without_hints_is_fitted_once_for_all_levels(runs):
    unhinted = runs[~runs["hinted"]].groupby(["algorithm", "reduction", "repeat"])
    assert (unhinted["seconds"].nunique() == 1).all()


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.run(*runs_of("segments"))


def test_a_failing_job_says_why_and_keeps_nothing(tmp_path):
    study = {"dataset": "d", "algorithms": "kmeans", "k": 2}
    dataset = {"path": "d.npy", "scale": "standard"}
    project = Project(tmp_path, {"datasets": {"d": dataset}, "studies": {"s": study}})
    np.save(tmp_path / "d.npy", [[0, 1], [2, np.inf], [4, 5]])
    console = project.fail("s")
    assert "infinity in row 1, column 1" in console
    assert "(log: results/logs/prepare/d.log)" in console
    assert "Traceback" not in console
    assert "infinity" in (tmp_path / "results/logs/prepare/d.log").read_text()
    assert not list(tmp_path.glob("data/prepared/d/*/*"))


def test_an_estimators_fault_names_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)  # loading sets it
    code = "class Mine:\n    def __init__(self, k): pass\n    def fit(self, X): 1 / 0\n"
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(InputError, match="Mine failed in line 3: ZeroDivisionError"):
        Estimator(f"{tmp_path}/mine.py:Mine", {}, None, hinted=False).fit(X, 2, None, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reduction": "pca-5"}, "studies.s.reduction: iris has 150 rows and 4 columns"),
        pytest.param({"k": 151}, "accepts 1 to 150, not 151", marks=pytest.mark.slow),
        pytest.param({"predictor": "resnet18"}, "iris is not such a data", marks=pytest.mark.slow),
        pytest.param({"repeat": 2}, "Did you mean repeats?", marks=pytest.mark.slow),
        pytest.param(
            {"algorithms": GMM | {"params": {"covariance": "diag"}}},
            "It takes: n_components, covariance_type",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_impossible_setting_stops_before_any_job(tmp_path, settings, message):
    study = {"dataset": "iris", "algorithms": "kmeans", "k": 3} | settings
    console = Project(tmp_path, {"studies": {"s": study}}).fail()
    assert message in console
    assert "Traceback" not in console
    assert not list(tmp_path.glob("results/*/*"))


@pytest.mark.slow
def test_other_files_and_predictors(tmp_path):
    names = np.array(["gold", "silver", "=1+1"])[LAST_YEAR]
    table = pd.DataFrame(X, columns=list("wxyz")).assign(tier=names)
    table.loc[4, "x"] = None
    table["name"] = [f"row {number}" for number in range(len(X))]
    table.to_parquet(tmp_path / "holed.parquet")
    table[["tier", "name"]][::-1].to_csv(tmp_path / "guesses.csv", index=False)
    ring = [(node, (node + step) % 30) for node in range(30) for step in (1, 2)]
    for number in (1, 2):
        np.savetxt(tmp_path / f"week{number}.txt", ring + [(0, 15)] * (number - 1), fmt="%d")
    common = {"algorithms": "label_means", "k": 3, "repeats": 1}
    from_file = {"kind": "file", "path": "guesses.csv", "column": "tier"}
    from_first = {"kind": "nearest_neighbour", "reference": "week_1"}
    config = {
        "datasets": {
            "holed": {"path": "holed.parquet", "truth": "tier", "missing": "drop", "sample": 50},
            "week": {"path": ["week1.txt", "week2.txt"], "format": "edges"},
        },
        "studies": {
            "table": common | {"dataset": "holed", "predictor": from_file},
            "graphs": common | {"dataset": "week", "predictor": from_first},
        },
    }
    project = Project(tmp_path, config)
    project.score()
    holed = json.loads((tmp_path / "results/table/study.json").read_text())["datasets"]["holed"]
    assert holed["n_rows"] == 50
    assert holed["by_k"]["3"]["predictor_accuracy"] == 1  # the hints followed their rows
    graphs = project.table("graphs").set_index("dataset")
    assert graphs.loc["week_1", "cost_over_best"] == pytest.approx(1)
    assert graphs.loc["week_2", "cost_over_best"] < 1.5
