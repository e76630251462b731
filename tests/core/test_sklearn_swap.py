"""Code written for scikit-learn's KMeans and PCA means the same with ours."""

import numpy as np
import pytest
import reference
from sklearn import cluster, decomposition
from sklearn.datasets import load_wine

from kmeanslab import PCA, KMeans, LearningAugmentedKMeans, LinearAutoencoder, SoftKMeans

ROWS = reference.blobs(0, 300, 4, 9, spread=2)[0]
WINE = load_wine().data / load_wine().data.std(axis=0)


@pytest.mark.parametrize(("ours", "theirs"), [(KMeans, cluster.KMeans), (PCA, decomposition.PCA)])
def test_has_every_parameter_attribute_and_method(ours, theirs):
    expected = theirs(3).fit(ROWS)
    model = ours(**expected.get_params()).fit(ROWS)
    assert {name for name in dir(expected) if name[0] != "_"} <= set(dir(model))


@pytest.mark.parametrize(
    "estimator", [KMeans, SoftKMeans, LearningAugmentedKMeans, LinearAutoencoder]
)
def test_numpys_global_seed_decides_a_fit_without_random_state(estimator):
    X, found = np.random.default_rng(0).random((300, 12)), []
    for seed in 0, 0, 1:
        np.random.seed(seed)
        found.append(estimator(10).fit(X).transform(X))
    assert (found[0] == found[1]).all() and (found[0] != found[2]).any()


def random_rows(X, n_clusters, random_state):
    return X[random_state.randint(len(X), size=n_clusters)]


@pytest.mark.parametrize(
    "settings",
    [
        {"init": ROWS[:7]},
        {"init": ROWS[:7].tolist(), "max_iter": 1, "n_init": 1},
        {"init": ROWS[:7], "tol": 0.05, "algorithm": "elkan", "copy_x": False},
        {"init": random_rows, "n_init": 1, "random_state": 3},
        {"init": random_rows, "n_init": 4, "random_state": 3},
        {"init": random_rows, "n_init": "auto", "random_state": 3},
    ],
)
def test_a_given_start_leads_to_scikit_learns_result(settings):
    weights = np.arange(300) % 3 + 1.0
    ours, theirs = (kind(7, **{"tol": 0} | settings) for kind in (KMeans, cluster.KMeans))
    distances = [model.fit_transform(ROWS.copy(), None, weights) for model in (ours, theirs)]
    assert np.allclose(*distances)
    assert (ours.labels_ == theirs.labels_).all()
    assert ours.score(ROWS) == pytest.approx(theirs.score(ROWS))


def test_auto_is_ten_random_starts():
    one, ten, auto = (
        KMeans(7, init="random", n_init=n, split_merge=False, random_state=0).fit(ROWS).inertia_
        for n in (1, 10, "auto")
    )
    assert auto == ten < one


def test_verbose_prints_the_cost(capsys):
    KMeans(3).fit(ROWS)
    assert not capsys.readouterr().out
    model = KMeans(3, verbose=1).fit(ROWS)
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(model.inertia_)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("n_components", "rows"), [(1, 178), (5, 178), (None, 178), (0.9, 178), ("mle", 178), (3, 9)]
)
def test_pca_gives_scikit_learns_numbers(n_components, rows, whiten):
    ours, theirs = (
        kind(n_components, whiten=whiten, svd_solver="full", random_state=0).fit(WINE[:rows])
        for kind in (PCA, decomposition.PCA)
    )
    for name in (name for name in vars(theirs) if name[-1] == "_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    calls = {"transform": [WINE], "score": [WINE], "score_samples": [WINE], "get_precision": []}
    calls |= {"inverse_transform": [theirs.transform(WINE)], "get_covariance": []}
    for name, arguments in calls.items():
        found, expected = (getattr(model, name)(*arguments) for model in (ours, theirs))
        np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-9, err_msg=name)


def test_pca_of_few_rows_keeps_as_many_components():
    ours, theirs = PCA().fit(WINE[:6]), decomposition.PCA().fit(WINE[:6])
    assert np.allclose(ours.transform(WINE[:6]), theirs.transform(WINE[:6]))
    assert np.allclose(ours.components_ @ ours.components_.T, np.eye(6))


def test_faint_noise_keeps_its_variance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 6)) + 1e-9 * rng.normal(size=(200, 6))
    expected = decomposition.PCA(2, svd_solver="full").fit(X).noise_variance_
    assert PCA(2).fit(X).noise_variance_ / expected == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize(
    ("estimator", "settings", "message"),
    [
        (KMeans, {"algorithm": "fast"}, "lloyd, elkan"),
        (KMeans, {"init": lambda X, k, random_state: X[:3]}, "init must have shape"),
        (PCA, {"svd_solver": "best"}, "svd_solver"),
        (PCA, {"n_components": "most"}, "n_components"),
    ],
)
def test_bad_settings_are_named(estimator, settings, message):
    with pytest.raises(ValueError, match=message):
        estimator(**settings).fit(ROWS)
