"""Published numbers, out of the workflow and the real data. The studies are cut down, for time."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from projects import Project

pytestmark = pytest.mark.slow


def facts(project, study, dataset):
    manifest = json.loads((project.folder / "results" / study / "study.json").read_text())
    return manifest["datasets"][dataset]


@pytest.mark.sample
def test_paper_as_tables(mirror, tmp_path):
    project = Project(tmp_path, {"studies": {"seeds": {"repeats": 20}}})
    project.score()
    runs = project.table("seeds").set_index(["algorithm", "k"]).sort_index()

    def outcomes(algorithm, k, digits=4):
        cells = runs.loc[algorithm, k]
        return set(zip(cells["ari"].round(4), cells["momentum_sum"].round(digits), strict=True))

    rare = (0.7211, 313.6422)  # a third optimum; scikit-learn ends there from 6 of 400 starts
    assert outcomes("random", 3) - {rare} == {(0.7166, 313.2168), (0.7103, 313.7343)}
    assert (0.6715, 7.7976) in outcomes("soft_random", 3)
    assert (0.6033, 26.027) in outcomes("soft_random", 10, digits=3)


@pytest.mark.sample
def test_oregons_eigenvalues_and_its_predictor(mirror, tmp_path):
    study = {
        "dataset": ["oregon_1", "oregon_5"],
        "algorithms": "label_means",
        "k": 10,
        "predictor": {"kind": "nearest_neighbour", "reference": "oregon_1"},
        "repeats": 1,
    }
    project = Project(tmp_path, {"studies": {"s": study}})
    project.score()
    first = facts(project, "s", "oregon_1")
    assert first["n_rows"] == 10670
    assert first["eigenvalues"] == pytest.approx([0, 0.035829, 0.046103], abs=1e-6)
    assert project.table("s")["cost_over_best"].max() < 1.02


def test_cifar10s_check_values(mirror, tmp_path):
    cut_down = {"algorithms": ["label_means", "lloyd", "ergun"], "k": 10, "reduction": "none"}
    project = Project(
        tmp_path, {"studies": {"cifar10": cut_down | {"corruption": 0, "repeats": 1}}}
    )
    project.score()
    runs, images = project.table("cifar10").set_index("algorithm"), facts(project, *["cifar10"] * 2)
    assert images["one_centre_cost"] == pytest.approx(1.233866e11, rel=1e-6)
    assert runs.loc["label_means", "cost"] == pytest.approx(9.546056e10, rel=1e-6)
    assert runs.loc["lloyd", "cost"] == pytest.approx(7.8766e10, rel=1e-4)
    assert images["by_k"]["10"]["yardstick"] == pytest.approx(1.32e11, rel=0.06)
    assert runs.loc["ergun", "cost_over_yardstick"] == pytest.approx(0.70, abs=0.05)
    assert images["by_k"]["10"]["predictor_accuracy"] == pytest.approx(0.9389)
    assert images["by_k"]["10"]["kmeans_ari"] == pytest.approx(0.044, abs=0.01)


def test_the_papers_plan_and_without_the_extra_the_network_says_what_to_install(tmp_path):
    Project(tmp_path).run("-n", "papers")
    if find_spec("torch") is None:
        np.save(tmp_path / "images.npy", np.zeros((2, 3072), np.uint8))
        (tmp_path / "weights").touch()
        study = {"dataset": "d", "algorithms": "lloyd", "k": 1}
        study["predictor"] = {"kind": "resnet18", "weights": "weights"}
        config = {"datasets": {"d": {"path": "images.npy"}}, "studies": {"s": study}}
        assert "[resnet]" in Project(tmp_path, config).fail("results/s/hints/d/resnet18/k1.npz")
