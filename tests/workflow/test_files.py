"""Users' files are kept and followed, and deleted outputs come back."""

import shutil

import numpy as np
import pandas as pd
import pytest
from projects import Project, overlapping_groups, runs_of

from kmeanslab.errors import InputError
from kmeanslab.study.outputs import StudyOutputs

pytestmark = pytest.mark.slow
X, GROUPS = overlapping_groups(seed=0)
STUDY = {"dataset": "d", "algorithms": "kmeans", "k": [2], "repeats": 1}


def project_on(folder, **dataset):
    return Project(folder, {"datasets": {"d": dataset}, "studies": {"s": dict(STUDY)}})


@pytest.mark.sample
def test_a_run_deletes_only_what_it_wrote_and_remakes_what_was_deleted(tmp_path):
    path = "data/prepared/d/data.csv"
    own = [
        tmp_path / name for name in (path, "data/prepared/d/data.README", "results/s/figures/a.png")
    ]
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(X, columns=list("wxyz")).assign(group=GROUPS).to_csv(file, index=False)
    content = own[0].read_bytes()
    project = project_on(tmp_path, path=path, truth="group")
    project.run()
    assert [file.read_bytes() for file in own] == [content] * 3

    fits = project.fits()
    for name in ("s/tables", "s/runs.csv", "report.html"):
        deleted = tmp_path / "results" / name
        shutil.rmtree(deleted) if deleted.is_dir() else deleted.unlink()
        project.run()
        assert deleted.exists()
    assert (tmp_path / "results/s/tables/ranking.csv").exists()
    assert project.fits() == fits
    assert [file.read_bytes() for file in own] == [content] * 3

    (tmp_path / "data/prepared/d/none/columns.npz").unlink()
    project.config["studies"]["s"]["k"] = [2, 3]
    project.score()
    assert project.table("s").ari.notna().all()


def test_a_link_is_followed_by_its_name_and_a_moved_project_runs(tmp_path):
    np.save(tmp_path / "first.npy", X)
    (tmp_path / "data.npy").symlink_to("first.npy")
    project = project_on(tmp_path / "here", path=str(tmp_path / "data.npy"))
    project.score()

    (tmp_path / "first.npy").rename(tmp_path / "moved.npy")
    np.save(tmp_path / "first.npy", 100 * X)
    (tmp_path / "data.npy").unlink()
    (tmp_path / "data.npy").symlink_to("moved.npy")
    (tmp_path / "far").mkdir()
    project.folder = project.folder.rename(tmp_path / "far" / "there")
    project.config["studies"]["s"]["k"] = [1, 2]
    assert project.score() == {("s", "d", "none", "kmeans", 1)}
    assert project.table("s").cost[0] == pytest.approx(((X - X.mean(axis=0)) ** 2).sum())


def test_a_study_whose_data_has_changed_since_is_refused_and_marked(tmp_path):
    name = "o {x} $y <z>.csv"
    np.savetxt(tmp_path / name, X, delimiter=",")
    project = project_on(tmp_path, path=name)
    project.config["studies"]["other"] = STUDY
    project.run()
    assert "changed after this study ran" not in (tmp_path / "results/report.html").read_text()
    np.savetxt(tmp_path / name, X[::-1], delimiter=",")
    project.run("s")
    np.testing.assert_allclose(StudyOutputs(tmp_path / "results/s").rows("d"), X[::-1])
    with pytest.raises(InputError, match="d has changed or gone since the study other ran"):
        StudyOutputs(tmp_path / "results/other").rows("d")
    assert (tmp_path / "results/report.html").read_text().count("changed after this study ran") == 1


def test_a_folder_of_parquet_parts_is_a_data_set(tmp_path):
    (tmp_path / "parts.parquet").mkdir()
    table = pd.DataFrame(X, columns=list("wxyz"))
    table[:40].to_parquet(tmp_path / "parts.parquet/part-0.parquet", index=False)
    project = project_on(tmp_path, path="parts.parquet")
    project.run(*runs_of("s"))
    table[40:].to_parquet(tmp_path / "parts.parquet/part-1.parquet", index=False)
    assert len(project.score()) == 1
    np.testing.assert_array_equal(StudyOutputs(tmp_path / "results/s").rows("d"), X)
