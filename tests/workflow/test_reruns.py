"""Exactly what changed is fitted again, and lost records leave no stale number."""

import copy
import itertools
import os
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from projects import (
    Project,
    assert_same_results,
    assert_same_tables,
    copy_of_checkout,
    overlapping_groups,
    runs_of,
)

from kmeanslab.cluster.registry import ALGORITHMS

pytestmark = pytest.mark.slow

CONFIG = {
    "datasets": {name: {"path": f"{name}.npy"} for name in "abc"},
    "studies": {
        "main": {
            "dataset": ["a", "b"],
            "algorithms": [{"name": "nguyen", "params": {"alpha": 0.1}}, "label_means"],
            "k": [3],
            "predictor": {"kind": "noisy"},
            "corruption": [0.2, 0.4],
            "repeats": 2,
        },
        "other": {"dataset": "a", "algorithms": ["kmeans", "seeding"], "k": [2, 3], "repeats": 2},
    },
}
CELL = ["dataset", "algorithm", "k", "reduction", "corruption", "repeat"]
DEARER = """
_unedited = fit
def fit(*args, **settings):
    result = _unedited(*args, **settings)
    result.cost *= 1.5
    return result
"""
DOUBLED_DISTANCES = """
_unedited = measure_own
@kernel
def measure_own(X, centres, labels, out, tickets):
    _unedited(X, centres, labels, out, tickets)
    for row in range(len(out)):
        out[row] *= 2
"""


class Lab(Project):
    """A finished project with a library of its own to edit."""

    def __init__(self, folder):
        super().__init__(folder / "project", copy.deepcopy(CONFIG), folder / "checkout")
        self.main, self.other = self.config["studies"].values()

    def module(self, name):
        dotted = ALGORITHMS[name].module if name in ALGORITHMS else name
        return self.root / "src" / f"{dotted.replace('.', '/')}.py"

    def append(self, name, code):
        path = self.module(name)
        path.write_text(path.read_text() + code)

    def save(self, dataset, seed):
        np.save(self.folder / f"{dataset}.npy", overlapping_groups(seed)[0])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    copy_of_checkout(folder / "checkout")
    lab = Lab(folder)
    for seed, name in enumerate("abc"):
        lab.save(name, seed)
    lab.run("other", *runs_of("main"))
    assert len(lab.fits()) == 8
    return lab


@pytest.fixture
def lab(finished, tmp_path):
    shutil.copytree(finished.folder.parent, tmp_path, symlinks=True, dirs_exist_ok=True)
    return Lab(tmp_path)


def jobs(study, datasets, algorithms, ks, reduction="none"):
    return set(itertools.product([study], datasets, [reduction], algorithms, ks))


MAIN = jobs("main", "ab", ["nguyen", "label_means"], [3])
OTHER = jobs("other", "a", ["kmeans", "seeding"], [2, 3])


def costs(project, study):
    return project.table(study).set_index(CELL)["cost"]


def test_comments_docstrings_and_dates_redo_nothing(lab):
    for path in lab.root.glob("src/**/*.py"):
        path.write_text("# A comment.\n" + path.read_text().replace('"""', '"""Reworded. ', 1))
    (lab.folder / "a.npy").touch()
    assert lab.score() == set()
    assert "Nothing to be done" in lab.output


def test_a_new_k_algorithm_reduction_or_data_set_fits_only_its_jobs(lab):
    lab.main["dataset"].insert(0, "c")
    lab.main["algorithms"].insert(0, "lloyd")
    lab.other |= {"k": [4, 2, 3], "reduction": ["pca-2", "none"]}
    assert lab.score() == (
        jobs("main", "c", ["nguyen", "label_means"], [3])
        | jobs("main", "abc", ["lloyd"], [3])
        | jobs("other", "a", ["kmeans", "seeding"], [4])
        | jobs("other", "a", ["kmeans", "seeding"], [2, 3, 4], "pca-2")
    )


def test_an_algorithms_code_or_parameter_refits_only_that_algorithm(lab):
    lab.main["algorithms"][0]["params"]["alpha"] = 0.3
    lab.append("seeding", DEARER)
    assert lab.score() == (
        jobs("main", "ab", ["nguyen"], [3]) | jobs("other", "a", ["seeding"], [2, 3])
    )


def test_an_edit_shows_in_the_numbers_and_its_reversal_restores_them(lab, finished):
    lab.append("nguyen", DEARER)
    assert lab.score() == jobs("main", "ab", ["nguyen"], [3])
    ratios = costs(lab, "main") / costs(finished, "main")
    assert np.allclose(ratios[:, "nguyen"], 1.5)
    assert (ratios[:, "label_means"] == 1).all()

    shutil.copy2(*(one.module("nguyen") for one in (finished, lab)))
    lab.score()
    assert_same_results(lab.table("main"), finished.table("main"))


def test_k_means_code_also_refits_what_is_made_from_its_labels(lab):
    lab.append("kmeans", DEARER)
    assert lab.score() == MAIN | jobs("other", "a", ["kmeans"], [2, 3])


def test_a_default_in_the_registry_redoes_the_blobs(lab):
    lab.config["studies"] = {"few": {"kind": "blobs", "blobs": 3, "points": 9, "repeats": 2}}
    lab.score()
    before, path = lab.table("few"), lab.module("kmeanslab.cluster.registry")
    path.write_text(path.read_text().replace("_count(300)", "_count(1)"))
    lab.score()
    assert not lab.table("few").equals(before)


def test_a_shared_kernel_refits_all_and_shows_in_the_numbers(lab, finished, tmp_path_factory):
    lab.environment["NUMBA_CACHE_DIR"] = str(tmp_path_factory.getbasetemp() / "edited-kernels")
    lab.append("kmeanslab.kernels.exact", DOUBLED_DISTANCES)
    assert lab.score() == MAIN | OTHER
    ratios = costs(lab, "other") / costs(finished, "other")
    assert np.allclose(ratios[:, "seeding"], 2)


def test_a_numeric_librarys_version_refits_all_and_anothers_nothing(lab):
    def pretend_upgrade(library):
        record = lab.root / "src" / f"{library}-{version(library)}.post9.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {library}\nVersion: {version(library)}.post9\n")

    pretend_upgrade("matplotlib")
    assert lab.score() == set()
    pretend_upgrade("numpy")
    assert lab.score() == MAIN | OTHER


def test_levels_and_repeats_refit_that_study_and_keep_its_cells(lab, finished):
    lab.main |= {"corruption": [0.4, 0.1, 0.2], "repeats": 3}
    assert lab.score() == MAIN
    before, after = costs(finished, "main"), costs(lab, "main")
    assert len(after) == 4 * 3 * 3
    assert (after[before.index] == before).all()


def test_the_seed_refits_that_study_with_new_draws(lab, finished):
    lab.main["seed"] = 1
    assert lab.score() == MAIN
    assert (costs(lab, "main") != costs(finished, "main")).all()


def test_a_files_content_refits_only_its_data_set(lab, finished):
    lab.save("b", seed=7)
    shutil.copystat(finished.folder / "b.npy", lab.folder / "b.npy")  # same size, same date
    assert lab.score() == jobs("main", "b", ["nguyen", "label_means"], [3])
    changed = costs(lab, "main") != costs(finished, "main")
    assert changed["b"].all()
    assert not changed["a"].any()


def figures(lab):
    return {path.name: path.read_bytes() for path in lab.folder.glob("results/other/figures/*.png")}


def test_a_figures_code_redraws_and_fits_nothing(lab, finished):
    lab.append("kmeanslab.report.style", "DPI //= 2\n")
    fits = lab.fits()
    lab.run("other")
    assert lab.fits() == fits
    before, after = figures(finished), figures(lab)
    assert before.keys() == after.keys()
    assert after["clusters.png"] != before["clusters.png"]


def test_a_removed_k_leaves_the_tables_and_figures_and_comes_back_unfitted(lab, finished):
    fits = lab.fits()
    lab.other["k"] = [3]
    lab.run("other")
    assert (
        set(lab.table("other")["k"]) == set(lab.table("other", "tables/datasets.csv")["k"]) == {3}
    )
    assert figures(lab)["ranking.png"] != figures(finished)["ranking.png"]
    lab.other["k"] = [2, 3]
    lab.score()
    assert lab.fits() == fits
    assert_same_results(lab.table("other"), finished.table("other"))


@pytest.mark.sample
def test_lost_records_leave_no_stale_number(lab, finished):
    shutil.rmtree(lab.folder / ".snakemake")
    lab.append("nguyen", DEARER)
    lab.other["seed"] = 1
    assert lab.score("main") == MAIN  # which also prepares the data of the other study again
    assert np.allclose((costs(lab, "main") / costs(finished, "main"))[:, "nguyen"], 1.5)
    assert lab.score() == OTHER
    assert lab.score() == set()


def test_after_half_a_run_equal_dates_hide_no_change(lab, finished):
    lab.config["datasets"]["a"]["scale"] = "standard"
    lab.run("data/prepared/a/none/rows.npy")
    now = max(lab.fits().values()) + 10**9
    for path in lab.folder.rglob("*"):
        os.utime(path, ns=(now, now), follow_symlinks=False)
    assert lab.score("other") == OTHER
    assert (costs(lab, "other") != costs(finished, "other")).all()


def test_after_a_series_of_changes_the_tables_are_those_of_a_fresh_run(lab, tmp_path):
    changes = [
        lambda: lab.other.update(k=[3, 5], reduction=["none", "pca-2"]),
        lambda: lab.append("label_means", DEARER),
        lambda: lab.save("a", seed=9),
        lambda: lab.main.update(corruption=[0.4, 0.6], repeats=1),
        lambda: lab.save("a", seed=0),
    ]
    for step, change in enumerate(changes):
        change()
        lab.score(["other", "main"][step % 2])  # so that the other study lags behind
    lab.run("other", *runs_of("main"))

    fresh = Project(tmp_path / "fresh", lab.config, lab.root)
    for data in lab.folder.glob("*.npy"):
        shutil.copy(data, fresh.folder)
    fresh.run("other", *runs_of("main"))
    assert_same_tables(lab.folder / "results", fresh.folder / "results")
