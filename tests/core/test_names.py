"""A cluster takes a hint's name only if its rows carry that hint beyond chance."""

import numpy as np
import pytest
import reference
from sklearn.datasets import load_digits

from kmeanslab import LearningAugmentedKMeans as Hinted
from kmeanslab.estimators.augmented import METHODS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("n", "d", "k"), [(90, 2, 3), (3000, 5, 2), (1000, 300, 10), (2000, 8, 20)]
)
def test_random_hints_name_no_cluster(method, n, d, k):
    named = 0
    for seed in range(5):
        X = reference.blobs(seed, n, d, k, spread=seed)[0]
        model = Hinted(method=method, random_state=0)
        model.fit(X, np.random.default_rng(99 + seed).integers(k, size=n))
        names = [name for name in model.cluster_names_ if name is not None]
        assert sorted([*names, *model.vanished_classes_]) == list(range(k))
        named += bool(names)
    assert named <= 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [1, 2, 3, 5])
@pytest.mark.parametrize("rows", [1, 2, 3, 6])
def test_small_classes_with_right_hints_keep_their_names(method, k, rows):
    X, classes = reference.blobs(0, k * rows, 3, k, spread=50)
    hints = np.array(list("abcde"))[classes]
    model = Hinted(method=method, random_state=0).fit(X, hints)
    assert model.predict_names(X).tolist() == hints.tolist() and not len(model.vanished_classes_)


@pytest.mark.parametrize("method", METHODS)
def test_one_hint_a_class_is_enough(method):
    X, classes = reference.blobs(0, 300, 3, 3, spread=50)
    model = Hinted(method=method, random_state=0).fit(X, np.where(np.arange(300) < 3, classes, -1))
    assert model.predict_names(X).tolist() == classes.tolist()


@pytest.mark.parametrize("method", ["auto", "label_means"])
def test_weak_hints_on_many_rows_are_enough(method):
    (X, digits), rng = load_digits(return_X_y=True), np.random.default_rng(0)
    hints = np.where(rng.random(len(X)) < 0.6, rng.integers(10, size=len(X)), digits)
    names = Hinted(method=method, random_state=0).fit(X, hints).cluster_names_
    assert sum(name is not None for name in names) >= 9


@pytest.mark.parametrize("weight", [None, 1e-9, 1e9])
def test_outliers_do_not_take_the_name_that_is_left_over(weight):
    spend = np.r_[np.linspace(0, 1, 200), np.linspace(50, 51, 100), np.linspace(900, 901, 10)]
    hints = ["lapsed", "lapsed", "lapsed", "new"] * 50 + ["loyal"] * 110
    model = Hinted(random_state=0).fit(spend[:, None], hints, weight)
    assert model.predict_names([[0], [50], [900]]).tolist() == ["lapsed", "loyal", None]
    assert model.vanished_classes_.tolist() == ["new"]


def test_a_single_class_names_only_a_cluster_that_stands_out():
    X, classes = reference.blobs(0, 300, 3, 3, spread=50)
    assert Hinted(3).fit(X, ["gold"] * 300).cluster_names_.tolist() == [None] * 3
    hints = np.where((classes == 1) | (np.arange(300) < 9), "gold", "")
    assert Hinted(3).fit(X, hints).predict_names(X[:3]).tolist() == [None, "gold", None]
