import numpy as np
import pytest
import reference
import sklearn.cluster
from sklearn.datasets import load_digits

from kmeanslab import KMeans
from kmeanslab.arrays import UNWEIGHTED, as_rows
from kmeanslab.cluster.lloyd import Lloyd
from kmeanslab.kernels.threads import use_threads


def random_case(seed):
    """Any width and k, so that each kind of bound and each padding is met; some far away."""
    rng = np.random.default_rng(seed)
    d = int(rng.choice([1, 2, 3, 7, 8, 9, 17, 33, 64, 70, 131, 515]))
    k = int(rng.choice([1, 2, 3, 5, 16, 17, 33, 50]))
    X, _ = reference.blobs(seed, int(rng.integers(8 * k, 900)), d, k + 2, rng.choice([0, 1, 4]))
    X = X * 10.0 ** rng.choice([-12, 0, 12])
    X += X.std() * rng.choice([0, 0, 1e3])
    X = X.astype(rng.choice(["f4", "f8"]))
    return X, X[rng.choice(len(X), k, replace=False)].astype(np.float64)


def plain(start, **settings):
    return KMeans(len(start), init=start, split_merge=False, **settings)


@pytest.mark.parametrize("first", [0, 40, pytest.param(80, marks=pytest.mark.slow)])
def test_gives_the_labels_of_brute_force(first):
    compared = 0
    for seed in range(first, first + (40 if first < 80 else 1000)):
        X, start = random_case(seed)
        if expected := reference.lloyd(X, start):
            model = plain(start).fit(X)
            assert (model.labels_ == expected[0]).all(), seed
            assert np.allclose(model.cluster_centers_, expected[1], rtol=1e-9, atol=X.std() * 1e-9)
            compared += 1
    assert compared > 25


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "i8"])
def test_ties_go_to_the_lower_index(dtype):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.integers(0, 5, (400, 3)).astype(dtype)
        start = rng.permutation(np.unique(X, axis=0))[:9].astype(float)
        model = plain(start).fit(X)
        assert (model.labels_ == reference.lloyd(X, start)[0]).all()
        model.cluster_centers_ = start
        assert (model.predict(X) == reference.squared_distances(X, start).argmin(axis=1)).all()


def test_equals_scikit_learn_on_the_digits():
    X = load_digits().data
    theirs = sklearn.cluster.KMeans(10, init=X[:10], n_init=1, tol=0).fit(X)
    ours = plain(X[:10]).fit(X)
    assert (ours.labels_ == theirs.labels_).all()
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert np.allclose(ours.transform(X), theirs.transform(X))
    assert ours.score(X) == pytest.approx(theirs.score(X))


@pytest.mark.parametrize("seed", range(20))
def test_labels_stay_nearest_whatever_a_search_does_to_the_centres(seed):
    X, start = random_case(seed)
    rng, state = np.random.default_rng(seed), Lloyd(as_rows(X), start, UNWEIGHTED)
    for _ in range(8):
        k = len(state.centres)
        state.select(rng.permutation(k)[: max(1, k - 3)], 1.01 * X[rng.choice(len(X), 3)])
        state.run(max_iter=int(rng.integers(4)))
        assert (state.labels == reference.squared_distances(X, state.centres).argmin(axis=1)).all()


@pytest.mark.parametrize(("n", "d", "k"), [(60_000, 3, 12), (12_000, 20, 9), (4000, 80, 40)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_same_bits_on_any_number_of_threads(n, d, k, dtype):
    X = reference.blobs(0, n, d, k, 1.5)[0].astype(dtype)
    weights, results = np.random.default_rng(0).random(n), set()
    for threads in (1, 2, 4):
        with use_threads(threads):
            model = KMeans(k, random_state=0).fit(X, sample_weight=weights)
        results.add((model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_))
    assert len(results) == 1


def test_an_emptied_cluster_takes_a_costly_row_that_has_weight():
    X = np.array([[0.0], [1], [10], [11], [30], [1000]])
    model = plain([[0.0], [10], [-500]]).fit(X, sample_weight=[1, 1, 1, 1, 1, 0])
    assert model.cluster_centers_.ravel().tolist() == [0.5, 10.5, 30]


def test_a_huge_row_that_leaves_a_cluster_leaves_no_rounding_behind():
    X = np.array([[0.1], [0.2], [0.3], [1e17], [1.6e17]])
    model = plain([[0.2], [3e17]]).fit(X)
    assert model.cluster_centers_[0, 0] == pytest.approx(0.2)
