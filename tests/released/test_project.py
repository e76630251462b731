"""A project that the first release made still opens and runs.

v1/project.tar.xz is a config with its files, results/ and data/prepared/, from commit 2ec2882.
"""

import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import Project, assert_same_results, runs_of
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from kmeanslab.errors import InputError
from kmeanslab.study.outputs import StudyOutputs


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).parent / "v1" / "project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_opens_whole(folder):
    people, study = pd.read_csv(folder / "people.csv"), StudyOutputs(folder / "results/segments")
    X = scale(people[list("wxyz")])
    np.testing.assert_allclose(study.rows("people"), X, atol=1e-12)
    assert study.ids("people").tolist() == people.id.tolist()
    assert study.truth("people").tolist() == pd.Categorical(people.group).codes.tolist()
    assert study.hints("people", 3).tolist() == pd.Categorical(people.last_year).codes.tolist()
    assert study.view("people").projected.shape == (45, 2)
    runs = pd.read_csv(study.runs_path)
    assert len(runs) == 4 * 2 * 2 * 2 * 2
    for row in runs[runs.stored].to_dict("records"):
        cost = cdist(X, study.centres(row), "sqeuclidean").min(axis=1).sum()
        assert study.history(row)[-1, 1] == pytest.approx(cost) == row["cost"]
        assert adjusted_rand_score(people.group, study.labels(row)) == pytest.approx(row["ari"])
    rows = StudyOutputs(folder / "results/linked").rows("points")
    assert (rows == np.load(folder / "points.npy")).all()


def test_its_results_open_whole(folder):
    assert_opens_whole(folder)


def test_its_linked_array_is_refused_once_it_has_changed(folder):
    np.save(folder / "points.npy", np.ones((45, 4)))
    with pytest.raises(InputError, match="points has changed"):
        StudyOutputs(folder / "results/linked").rows("points")


@pytest.mark.slow
@pytest.mark.sample
def test_it_runs_to_the_same_numbers_and_a_study_not_yet_rerun_still_opens(folder):
    project = Project(folder)
    before = {name: project.table(name) for name in ("segments", "linked")}
    project.run("segments")
    assert_opens_whole(folder)
    index = (folder / "results/report.html").read_text()
    assert "linked/report.html" in index
    assert "changed after this study ran" not in index
    project.run(*runs_of("linked"))
    for name, runs in before.items():
        again = project.table(name)[runs.columns]
        # The search may end in other minima than the release's did, but hardly worse on average.
        searches = runs["algorithm"].isin(["kmeans", "soft_kmeans", "auto"])
        assert_same_results(again[~searches], runs[~searches], rtol=1e-9)
        assert (again["cost"] / runs["cost"])[searches].mean() < 1.002
