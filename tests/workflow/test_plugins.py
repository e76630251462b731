"""A user's estimator that fails loses nothing else, and an edit to what it loads is seen."""

import shutil
import subprocess

import pytest
from projects import Project, runs_of

from kmeanslab.study.outputs import StudyOutputs

pytestmark = pytest.mark.slow

MOODY = """
import ctypes, pathlib, sys, time
import numpy as np
class Moody:
    def __init__(self, n_clusters):
        self.k = n_clusters
    def fit(self, X):
        self.labels_ = np.arange(len(X)) % self.k
        if pathlib.Path("mended").exists():
            return
        if self.k == 3:
            raise RuntimeError("<b>not three</b>")
        if self.k == 4:
            self.cluster_centers_ = np.zeros((2, 2))
        if self.k == 5:
            ctypes.string_at(0)
        if self.k == 6:
            time.sleep(600)
"""
CAUSES = ["line 12: RuntimeError", "shape (4, 4)", "crashed the interpreter", "timeout of 3 s"]


def study_with(estimator, **settings):
    mine = {"name": "mine", "estimator": estimator, "timeout": 3}
    study = {"dataset": "iris", "algorithms": [mine], "k": 2, "repeats": 1}
    return {"studies": {"s": study | settings}}


@pytest.mark.sample
def test_each_kind_of_failure_marks_its_cells_and_the_next_run_tries_them_again(tmp_path):
    (tmp_path / "moody.py").write_text(MOODY)
    project = Project(tmp_path, study_with("moody.py:Moody", k="2..6"))
    project.config["studies"]["s"]["algorithms"].append("kmeans")
    console = project.fail()
    assert "`mine` failed in 4 cells" in console
    assert "Traceback" not in console

    runs = project.table("s").set_index(["algorithm", "k"])
    assert runs.status["mine"].tolist() == ["ok"] + ["failed"] * 4
    assert (runs.status["kmeans"] == "ok").all()
    assert runs.cost.isna().equals(runs.status == "failed")
    page = (tmp_path / "results/s/report.html").read_text()
    assert [cause for cause in CAUSES if cause not in page] == []
    assert "<b>not three" not in page
    assert "failed in 4 cells" in (tmp_path / "results/report.html").read_text()
    # Only K = 2 has both algorithms.
    paired = project.table("s", "tables/paired_algorithms.csv").iloc[0]
    assert paired.cost_ratio == pytest.approx(runs.cost["kmeans", 2] / runs.cost["mine", 2])
    ranking = project.table("s", "tables/ranking.csv").set_index("algorithm")
    assert ranking["rank"].to_dict() == {"kmeans": 1, "mine": 2}

    assert "`mine` failed in 4 cells" in project.fail(*runs_of("s"))
    (tmp_path / "mended").touch()
    assert project.score() == {("s", "iris", "none", "mine", k) for k in (3, 4, 5, 6)}
    project.run()
    assert (project.table("s").status == "ok").all()
    assert not (tmp_path / "results/s/tables/failures.csv").exists()
    assert "Nothing to be done" in project.run()


def test_a_study_whose_every_cell_fails_still_has_a_page(tmp_path):
    (tmp_path / "gone.py").write_text("import os\nos._exit(3)\n")
    project = Project(tmp_path, study_with("gone.py:Gone"))
    assert "crashed the interpreter" in project.fail()
    assert "crashed the interpreter" in (tmp_path / "results/s/report.html").read_text()


HELPED = """
import ctypes, sys
import numpy as np
sys.path.insert(0, "elsewhere")
from pkg import *
import far
class Helped:
    def __init__(self, k):
        pass
    def fit(self, X):
        first = starred.ROWS + far.ROWS + ctypes.CDLL("./rows.so").rows()
        self.labels_ = (np.arange(len(X)) < first).astype(int)
"""


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_an_edit_to_any_helper_refits(tmp_path):
    def compile_helper(rows):
        code = f"int rows(void) {{ return {rows}; }}"
        command = ["cc", "-shared", "-o", tmp_path / "rows.so", "-x", "c", "-"]
        subprocess.run(command, input=code, text=True, check=True)

    def rows_in_cluster_one():
        assert len(project.score()) == 1
        return StudyOutputs(tmp_path / "results/s").labels(project.table("s").iloc[0]).sum()

    for name in ("pkg", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "pkg/__init__.py").write_text("__all__ = ['starred']")
    for name in ("pkg/starred.py", "elsewhere/far.py"):
        (tmp_path / name).write_text("ROWS = 1")
    compile_helper(1)
    (tmp_path / "helped.py").write_text(HELPED)
    project = Project(tmp_path, study_with("helped.py:Helped"))
    assert rows_in_cluster_one() == 3
    (tmp_path / "pkg/starred.py").write_text("ROWS = 2")
    assert rows_in_cluster_one() == 4
    (tmp_path / "elsewhere/far.py").write_text("ROWS = 2")
    assert rows_in_cluster_one() == 5
    compile_helper(2)
    assert rows_in_cluster_one() == 6
    (tmp_path / "elsewhere/far.py").write_text("ROWS = 2  # as before")
    assert project.score() == set()
