"""Weights of any scale, far rows, masks, rounding noise, many classes and failed fits."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import reference
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.validation import check_is_fitted

from kmeanslab import PCA, KMeans, LearningAugmentedKMeans, LinearAutoencoder, SoftKMeans, quantize
from kmeanslab.cluster.hinted import common

CLUSTERERS = [KMeans, SoftKMeans, LearningAugmentedKMeans]
ESTIMATORS = [*CLUSTERERS, PCA, LinearAutoencoder]


@pytest.mark.parametrize("total", [1e-200, 0.5, 1 - 1e-9, 1, 1 + 1e-9, 1.01, 2, 100, 500])
def test_equal_weights_up_to_one_give_the_unweighted_variance(total):
    X = reference.blobs(0, 500, 3, 2)[0]
    model = PCA().fit(X, sample_weight=np.full(500, total / 500))
    assert np.allclose(model.explained_variance_, np.linalg.eigvalsh(np.cov(X.T))[::-1])


def test_weights_that_sum_to_one_give_numpys_variance():
    X, weights = reference.blobs(0, 50, 3, 2)[0], np.random.default_rng(0).dirichlet(np.ones(50))
    expected = np.linalg.eigvalsh(np.cov(X.T, aweights=weights))[::-1]
    assert np.allclose(PCA().fit(X, sample_weight=weights).explained_variance_, expected)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_the_weights_scale_changes_no_result(estimator, scale):
    X, classes = reference.blobs(0, 300, 20, 9)
    X, weights = X.astype(np.float32), np.random.default_rng(0).random(300)
    usual, scaled = (
        estimator(6, random_state=0).fit(X, classes, weights * factor).transform(X)
        for factor in (1, scale)
    )
    assert np.allclose(usual, scaled, atol=1e-3)


@pytest.mark.parametrize("estimator", ESTIMATORS[:4])
@pytest.mark.parametrize(("weight", "size"), [(1e306, 1), (1e100, 1e120), (1e-320, 1)])
def test_weights_beyond_float64_are_refused(estimator, weight, size):
    X, classes = reference.blobs(0, 60, 2, 2)
    with pytest.raises(ValueError, match="sample_weight reaches"):
        estimator(2).fit(X * size, classes, np.full(60, weight))


@pytest.mark.parametrize("estimator", CLUSTERERS)
@pytest.mark.parametrize("far", [1e9, 1e17, -9.97e36, 1e140])
@pytest.mark.parametrize(("blobs", "copies"), [(1, 1), (3, 1), (3, 7), (3, 400), (8, 30)])
def test_far_rows_leave_the_others_alone(estimator, far, blobs, copies):
    near, classes = reference.blobs(1, 300, 2, blobs, spread=0)
    near[:, 0] += 30 * classes
    X, truth = np.vstack([near, np.full((copies, 2), far)]), np.append(classes, [blobs] * copies)
    for seed in range(3):
        model = estimator(blobs + 1, random_state=seed).fit(X, truth)
        assert adjusted_rand_score(truth, model.labels_) == 1
        means = [near[classes == c].mean(axis=0) for c in range(blobs)]
        assert np.allclose(model.cluster_centers_[model.labels_[:blobs]], means, atol=0.05)
        if estimator is SoftKMeans:
            assert (model.predict_proba(X).argmax(axis=1) == model.labels_).all()


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
def test_a_far_row_does_not_end_soft_iterations_early(metric):
    X = reference.blobs(0, 300, 2, 3, spread=2)[0]
    centres = X[:3]
    for _ in range(300):
        centres = reference.soft_step(X, centres, 2, metric)[1]
    X = np.vstack([X, [1e17, 0]])
    model = SoftKMeans(4, init=X[[0, 1, 2, -1]], beta=2, metric=metric, split_merge=False).fit(X)
    assert np.allclose(model.cluster_centers_[:3], centres, atol=0.01)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_masked_values_are_refused(estimator):
    X, y = np.ma.masked_equal([[1.0], [2], [11], [12], [-9999]], -9999), [0, 0, 1, 1, 1]
    model = estimator(1).fit(X[:4], y[:4])
    uses = [model.transform, model.score, lambda rows: model.fit(rows, y)]
    for use in [*uses, getattr(model, "inverse_transform", model.transform)]:
        for rows in X, list(X):
            with pytest.raises(ValueError, match="masked value in row 4, column 0"):
                use(rows)
    with pytest.raises(ValueError, match="sample_weight contains a masked value in row 1"):
        model.fit(X.data, y, np.ma.masked_equal([1, 9, 1, 1, 1], 9))


def test_masks_on_starts_images_and_hints():
    X = np.array([[1.0], [2], [11], [12], [13]])
    with pytest.raises(ValueError, match="init contains a masked value"):
        KMeans(2, init=np.ma.masked_equal(X[:2], 2)).fit(X)
    with pytest.raises(ValueError, match="masked value"):
        quantize(np.ma.masked_equal(np.eye(3, dtype=np.uint8), 1))
    model = LearningAugmentedKMeans().fit(X, np.ma.masked_equal([5, 5, 7, 7, 99], 99))
    assert model.cluster_names_.tolist() == [5, 7]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_failed_fit_changes_nothing(estimator):
    X, y = reference.blobs(0, 40, 3, 2)
    wider = pd.DataFrame(np.full((40, 5), np.nan), columns=list("abcde"))
    model = estimator(2)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(wider, y)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    before = model.fit(X, y).transform(X)
    for rows, weights in (wider, None), (np.ones((40, 7)), [1, 2]):
        with pytest.raises(ValueError, match=r"NaN|sample_weight"):
            model.fit(rows, y, weights)
        assert model.n_features_in_ == 3 and (model.transform(X) == before).all()


@pytest.mark.filterwarnings("ignore:only .* distinct clusters")
@pytest.mark.parametrize("estimator", CLUSTERERS)
@pytest.mark.parametrize(("d", "copies", "size"), [(1, 400, 1), (2, 400, 1), (9, 900, 1e6)])
def test_noise_at_rounding_level_stops_the_iterations(estimator, d, copies, size):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(3, d)).repeat(copies, axis=0)
        X = size * (X + 1e-15 * rng.normal(size=X.shape))
        model = estimator(6, random_state=seed).fit(X, np.arange(len(X)) % 6)
        assert model.n_iter_ < 50 and model.inertia_ < 1e-20 * size**2


@pytest.mark.parametrize(
    "model",
    [
        LearningAugmentedKMeans(random_state=0),
        LearningAugmentedKMeans(3900, method="label_means"),
        SoftKMeans(4000, split_merge="paper", max_iter=2, random_state=0),
    ],
    ids=["auto", "fewer clusters", "soft"],
)
def test_memory_does_not_grow_as_the_square_of_the_classes(model):
    X, classes = reference.blobs(0, 12_000, 2, 4000, spread=1000)
    type(model)(3).fit(X[:50], classes[:50] % 3)  # compiling is not measured
    tracemalloc.start()
    model.fit(X, classes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4000**2 / 2
    assert adjusted_rand_score(classes, model.labels_) > 0.9


def test_the_sparse_matching_is_optimal():
    for seed in range(20):
        votes = np.random.default_rng(seed).poisson(0.1, (30, 30 + seed % 3))
        partners = common.best_matching(sparse.csr_array(votes.astype(float)))
        assert len(set(partners)) == 30
        best = votes[linear_sum_assignment(votes, maximize=True)].sum()
        assert votes[np.arange(30), partners].sum() == best


def test_hints_that_are_no_classes_are_refused():
    X = np.random.default_rng(0).normal(size=(1500, 2))
    for k, y in (None, X[:, 0]), (3, X[:, 0].round(2)), (None, np.arange(1500).astype(str)):
        with pytest.raises(ValueError, match="measurement"):
            LearningAugmentedKMeans(k).fit(X, y)
    halves = LearningAugmentedKMeans().fit(X, np.where(X[:, 0] > 0, 0.5, 1.5))
    assert len(halves.cluster_centers_) == 2
