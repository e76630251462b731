import numpy as np
import pytest
import reference
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning

from kmeanslab import SoftKMeans
from kmeanslab.kernels.threads import use_threads


def from_start(start, **settings):
    return SoftKMeans(len(start), init=start, split_merge=False, tol=0, **settings)


@pytest.mark.filterwarnings("ignore:only .* distinct clusters")
@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
@pytest.mark.parametrize(("d", "k"), [(1, 2), (3, 5), (8, 9), (24, 3), (7, 40), (4, 60), (70, 6)])
def test_follows_the_definition(metric, d, k):
    X = reference.blobs(d, 203, d, k)[0]
    centres, beta = X[:k], 0.5 / d if metric == "sqeuclidean" else 2.0
    model = from_start(centres, beta=beta, metric=metric, max_iter=4).fit(X)
    for _ in range(4):
        centres = reference.soft_step(X, centres, beta, metric)[1]
    assert np.allclose(model.cluster_centers_, centres, atol=1e-10)
    assert np.allclose(model.predict_proba(X), reference.soft_step(X, centres, beta, metric)[0])


@pytest.mark.parametrize("seed", range(5))
def test_the_free_energy_never_rises(seed):
    X = reference.blobs(seed, 200, 3, 4, spread=2)[0]
    models = [from_start(X[:6], beta=2, max_iter=steps).fit(X) for steps in range(1, 12)]
    assert (np.diff([model.free_energy_ for model in models]) <= 1e-9).all()
    distances = reference.squared_distances(X, models[-1].cluster_centers_)
    assert models[-1].free_energy_ == pytest.approx(-logsumexp(-2 * distances, axis=1).sum() / 2)


@pytest.mark.parametrize("beta", [1e300, 1, "auto"])
def test_responsibilities_dont_overflow(beta):
    X = reference.blobs(0, 100, 2, 3, spread=10)[0]
    shares = (
        SoftKMeans(3, beta=beta, random_state=0).fit(X).predict_proba(np.vstack([X, X * 1e100]))
    )
    assert np.allclose(shares.sum(axis=1), 1) and (shares >= 0).all()


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_default_beta_keeps_centres_apart_at_any_scale(metric, scale):
    X, classes = reference.blobs(0, 1000, 8, 25, spread=10)
    model = SoftKMeans(25, metric=metric, random_state=0).fit(X * scale)
    assert model.n_distinct_clusters_ == len(set(zip(classes, model.labels_, strict=True))) == 25


def test_centres_merge_below_the_critical_beta():
    X = np.array([[-1.0], [1.0]] * 10)  # theory: they part where 2 β × the variance exceeds 1
    assert from_start([[-1.0], [1]], beta=0.6).fit(X).n_distinct_clusters_ == 2
    with pytest.warns(ConvergenceWarning, match="only 1 distinct"):
        from_start([[-1.0], [1]], beta=0.4).fit(X)


def test_a_centre_without_mass_takes_a_row():
    X = np.array([[0.0], [1], [10], [11]])
    model = from_start([[5.0], [1e6]], beta=100).fit(X)
    assert sorted(model.cluster_centers_.ravel()) == [0.5, 10.5]


def test_threads_change_nothing():
    X, found = reference.blobs(0, 60_000, 4, 5)[0], []
    for threads in (1, 2, 4):
        with use_threads(threads):
            found.append(SoftKMeans(5, random_state=0).fit(X).cluster_centers_)
    assert np.ptp(found, axis=0).max() < 1e-9
