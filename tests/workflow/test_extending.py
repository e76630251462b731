"""The workflow under users' own rules: in rules.smk, as a module, and by include."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from projects import ROOT, Project

from kmeanslab.study.outputs import StudyOutputs

pytestmark = pytest.mark.slow
BEST_ON_IRIS = {2: 152.3480, 3: 78.8514}


def call(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return done.stderr.decode()


def test_kmeanslab_run_makes_the_files_of_a_users_rules_and_sees_their_edits(tmp_path):
    shutil.copytree(ROOT / "examples" / "own_rules", tmp_path, dirs_exist_ok=True)
    call(tmp_path, "kmeanslab.cli", "run")
    cheapest = pd.read_csv(tmp_path / "cheapest/flowers.csv", index_col=[0, 1]).cost["kmeans"]
    assert cheapest.to_dict() == pytest.approx(BEST_ON_IRIS, abs=1e-4)
    centres = np.loadtxt(tmp_path / "centres/flowers-k3.csv", delimiter=",")
    assert centres[0] == pytest.approx([5.006, 3.428, 1.462, 0.246])  # Iris setosa's mean

    rules = tmp_path / "rules.smk"
    rules.write_text(rules.read_text().replace("cost.min()", "cost.count()"))
    assert "rule fit:" not in call(tmp_path, "kmeanslab.cli", "run")
    assert set(pd.read_csv(tmp_path / "cheapest/flowers.csv").cost) == {2}


@pytest.mark.sample
def test_as_a_module_it_takes_the_importers_config_and_folders(tmp_path):
    shutil.copytree(ROOT / "examples" / "imported", tmp_path, dirs_exist_ok=True)
    call(tmp_path, "snakemake", "--cores", "2")
    cheapest = pd.read_csv(tmp_path / "cheapest.csv", index_col=0).cost
    assert cheapest.to_dict() == pytest.approx(BEST_ON_IRIS, abs=1e-4)
    assert "flowers/report.html" in (tmp_path / "clustering/results/report.html").read_text()
    assert StudyOutputs(tmp_path / "clustering/results/flowers").rows("iris").shape == (150, 4)
    assert not {"results", "data"} & {path.name for path in tmp_path.iterdir()}
    assert "Nothing to be done" in call(tmp_path, "snakemake", "--cores", "2")


def test_by_include_it_leaves_the_importers_keys_and_first_rule_alone(tmp_path):
    (tmp_path / "config.yaml").write_text(
        "samples: [a]\nstudies: {s: {dataset: iris, algorithms: kmeans, k: 3, repeats: 1}}"
    )
    (tmp_path / "Snakefile").write_text(
        'configfile: "config.yaml"\n'
        f'include: "{ROOT / "Snakefile"}"\n'
        'rule all:\n    input: "results/s/runs.csv"\n'
    )
    call(tmp_path, "snakemake", "--cores", "2")
    assert Project(tmp_path).table("s").cost[0] == pytest.approx(BEST_ON_IRIS[3], abs=1e-4)
    assert not (tmp_path / "results/s/report.html").exists()


def test_the_docs_show_the_examples_and_the_true_rule_graph(tmp_path):
    page = (ROOT / "docs" / "extending.md").read_text()
    for example in ("own_rules/rules.smk", "imported/Snakefile"):
        assert (ROOT / "examples" / example).read_text() in page
    dot = Project(tmp_path).run("papers", "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    drawn = (ROOT / "docs" / "figures" / "rules.svg").read_text()
    assert set(re.findall(r"<title>(\w+)&#45;&gt;(\w+)</title>", drawn)) == edges
    assert {("prepare", "reduce"), ("reduce", "fit"), ("predict", "fit"), ("fit", "score")} < edges
