"""The classes on a real cluster, against fits in memory and brute force."""

import math
import pickle
import subprocess
import sys
from functools import reduce
from operator import add

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from clusters import blobs, eventually, keys_held, squared_distances
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from kmeanslab import PCA, KMeans, LearningAugmentedKMeans
from kmeanslab.distributed import rows, sample
from kmeanslab.distributed.loading import load
from kmeanslab.distributed.sums import Sum
from kmeanslab.reduce import pca

pytestmark = pytest.mark.usefixtures("small_samples")
X, GROUPS = blobs(6000)
START = X[:6]


def chunked(values, size=1100):
    return da.from_array(values, chunks=(size, *values.shape[1:]))


def assert_same_fit(model, local):
    assert isinstance(model.labels_, da.Array)
    assert_array_equal(model.labels_.compute(), local.labels_)
    assert_allclose(model.cluster_centers_, local.cluster_centers_, rtol=1e-9, atol=1e-12)
    assert model.inertia_ == pytest.approx(local.inertia_, rel=1e-9)


def test_sums_have_the_same_bits_in_any_order():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(40, 300)) * 10.0 ** rng.integers(-30, 30, size=(40, 300))
    terms[rng.random(terms.shape) < 0.2], terms[:, 0], terms[:, 1] = 0, 0, 5e-324
    totals = [reduce(add, map(Sum.of, rng.permutation(terms))).value() for _ in range(5)]
    assert all(total.tobytes() == totals[0].tobytes() for total in totals)
    assert_allclose(totals[0], [math.fsum(column) for column in terms.T], rtol=1e-14)
    assert_array_equal(Sum.of(terms).value(), terms)


@pytest.mark.parametrize(
    ("dtype", "columns", "settings"),
    [
        (np.float64, 5, {}),
        (np.float64, 70, {}),
        (np.int16, 5, {"tol": 1e-3}),
        (np.float64, 5, {"max_iter": 3}),
        (np.float64, 5, {"metric": "cosine"}),
    ],
)
def test_one_start_gives_the_local_fit(client, dtype, columns, settings):
    X = (10 * blobs(4000, columns, spread=1)[0]).astype(dtype)
    model = KMeans(9, init=X[:9], **settings).fit(chunked(X))
    local = KMeans(9, init=X[:9], **settings).fit(X)
    assert_same_fit(model, local)
    assert model.n_iter_ == local.n_iter_


@pytest.mark.parametrize("form", [np.asarray, pd.Series, lambda w: chunked(w, 700)])
def test_weights_act_as_copies(client, form):
    weights = np.random.default_rng(1).integers(3, size=len(X))
    weights[:1100] = 0  # a whole chunk
    model = KMeans(6, init=START).fit(chunked(X), sample_weight=form(weights))
    copies = KMeans(6, init=START).fit(np.repeat(X, weights, axis=0))
    assert_allclose(model.cluster_centers_, copies.cluster_centers_)
    assert model.inertia_ == pytest.approx(copies.inertia_)
    assert model.score(chunked(X), sample_weight=form(weights)) == pytest.approx(-copies.inertia_)


LAYOUTS = {
    "uneven and empty": lambda: da.from_array(X, chunks=((0, 1, 3000, 0, 2999, 0), 5)),
    "along the columns": lambda: da.from_array(X, chunks=((2500, 0, 3500), (2, 3))),
    "unknown": lambda: (Y := chunked(np.vstack([X + 1e3, X]), 2000))[Y[:, 0] < 500],
    "unknown, along the columns": lambda: da.from_array(X, (2000, 2))[chunked(GROUPS, 2000) >= 0],
    "held by the user": lambda: chunked(X).map_blocks(np.copy).persist(),
    "held, column by column": lambda: chunked(X).map_blocks(np.asfortranarray).persist(),
    "a data frame": lambda: dd.from_pandas(pd.DataFrame(X).astype({0: "Float64"}), npartitions=4),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_chunks_work(client, layout):
    data, weights = LAYOUTS[layout](), 1.0 + GROUPS
    model = KMeans(6, init=START).fit(data, sample_weight=chunked(weights))
    assert_same_fit(model, KMeans(6, init=START).fit(X, sample_weight=weights))
    assert model.labels_.shape == (len(X),)
    distances = np.sqrt(squared_distances(X, model.cluster_centers_))
    assert_allclose(model.transform(data).compute(), distances)
    assert_array_equal(model.predict(data).compute(), distances.argmin(axis=1))


def test_a_frames_columns_are_recorded_and_compared(client):
    frame = dd.from_pandas(pd.DataFrame(X, columns=list("abcde")), npartitions=3)
    model = KMeans(6, init=START).fit(frame)
    assert model.feature_names_in_.tolist() == list("abcde")
    labelled = frame.assign(cluster=model.predict(frame)).compute()
    assert_array_equal(labelled.cluster, model.labels_.compute())
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[list("edcba")])


def test_many_tasks_and_no_cluster_give_the_same_bits(shared_client, monkeypatch):
    alone = KMeans(6, random_state=0).fit(chunked(X, 250))
    monkeypatch.setattr(rows, "_TASK_SHARE", 1e-12)  # a task for each chunk
    with shared_client.as_current():
        model = KMeans(6, random_state=0).fit(chunked(X, 250))
    assert model.cluster_centers_.tobytes() == alone.cluster_centers_.tobytes()
    assert model.inertia_ == alone.inertia_


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_default_fit_ends_exactly_and_near_the_local_cost(client, metric):
    data = X.copy()
    data[::500] = 0
    model = KMeans(6, metric=metric, random_state=0).fit(chunked(data))
    assert model.inertia_ <= 1.005 * KMeans(6, metric=metric, random_state=0).fit(data).inertia_
    assert_same_fit(model, KMeans(6, metric=metric, init=model.cluster_centers_).fit(data))
    assert model.history_[-1, 1] == model.inertia_


def test_few_rows_give_the_local_default_fit(client):
    model = KMeans(9, random_state=3).fit(chunked(X[:900], 200))
    assert_same_fit(model, KMeans(9, random_state=3).fit(X[:900]))


def test_the_sample_keeps_small_far_clusters_and_estimates_the_cost(client):
    data = blobs(60_000)[0]
    data[[5, 6]] += 1e9
    data[[40_000, 50_000]] -= 1e3
    with load(chunked(data, 9000)) as held:
        drawn = sample.draw(held, 8, np.random.default_rng(0))
    assert len(drawn.X) < 2000
    assert (drawn.X[:, 0] > 1e8).sum() == (drawn.X[:, 0] < -500).sum() == 2
    centres = data[[0, 1, 2, 5, 40_000]]
    estimate = squared_distances(drawn.X, centres).min(axis=1) @ drawn.weights
    assert estimate == pytest.approx(squared_distances(data, centres).min(axis=1).sum(), rel=0.15)


def test_empty_clusters_are_refilled_as_in_memory(client):
    start = np.vstack([X[:4], X[:2] + 1e4])
    assert_same_fit(KMeans(6, init=start).fit(chunked(X)), KMeans(6, init=start).fit(X))


def test_fill_values_cost_nothing(client):
    data = X.copy()
    data[::7] = 1e37 / 3
    start = data[:6]
    assert_same_fit(KMeans(6, init=start).fit(chunked(data)), KMeans(6, init=start).fit(data))


@pytest.mark.parametrize("init", ["k-means++", START])
def test_fewer_distinct_rows_than_clusters(client, init):
    data = X[np.minimum(np.arange(len(X))[::-1], 3)]  # three of them occur once
    with pytest.warns(ConvergenceWarning, match="only 4 distinct"):
        model = KMeans(6, init=init).fit(chunked(data))
    assert model.inertia_ == 0


def noisy_hints():
    rng = np.random.default_rng(2)
    hints = np.where(rng.random(len(X)) < 0.2, rng.integers(6, size=len(X)), GROUPS)
    return np.where(rng.random(len(X)) < 0.1, -1, hints)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "lloyd"},
        {"method": "label_means"},
        {"method": "label_means", "n_clusters": 4},
        {"method": "lloyd", "metric": "cosine"},
        {"method": "lloyd", "n_components": 3},
    ],
    ids=str,
)
def test_hinted_fits_are_the_local_ones(client, settings):
    hints = noisy_hints()
    model = LearningAugmentedKMeans(**settings, random_state=0).fit(chunked(X), chunked(hints, 999))
    local = LearningAugmentedKMeans(**settings, random_state=0).fit(X, hints)
    assert_same_fit(model, local)
    assert_array_equal(model.cluster_names_, local.cluster_names_)
    assert_array_equal(model.vanished_classes_, local.vanished_classes_)
    assert_array_equal(model.disagreements_[:50].compute(), local.disagreements_[:50])
    assert len(model.disagreements_) == len(local.disagreements_)
    assert_allclose(model.disagreement_margins_.compute(), local.disagreement_margins_, atol=1e-9)


def test_auto_keeps_the_names_and_costs_no_more_than_the_label_means(client):
    hints = noisy_hints()
    model = LearningAugmentedKMeans(random_state=0).fit(chunked(X), chunked(hints))
    local = LearningAugmentedKMeans(random_state=0).fit(X, hints)
    assert model.inertia_ <= 1.005 * local.inertia_
    assert model.inertia_ < LearningAugmentedKMeans(method="label_means").fit(X, hints).inertia_
    assert model.cluster_names_.tolist() == list(range(6))
    assert (model.labels_.compute() == local.labels_).mean() > 0.99


def test_hints_may_be_a_column_of_text_with_gaps(client):
    names = np.array([*"fedcba", None], object)[noisy_hints()]
    table = pd.DataFrame(X).assign(hint=names)
    frame = dd.from_pandas(table, npartitions=3)
    model = LearningAugmentedKMeans(method="lloyd").fit(frame[[0, 1, 2, 3, 4]], frame.hint)
    local = LearningAugmentedKMeans(method="lloyd").fit(X, names)
    assert_same_fit(model, local)
    assert_array_equal(model.predict_names(chunked(X)).compute(), local.predict_names(X))


def test_hints_may_lie_in_memory_or_be_absent(client):
    local = LearningAugmentedKMeans(8, method="label_means", random_state=0).fit(X, GROUPS)
    model = LearningAugmentedKMeans(8, method="label_means").fit(chunked(X), list(GROUPS))
    assert_allclose(model.cluster_centers_[:6], local.cluster_centers_[:6])
    unhinted = LearningAugmentedKMeans(6, random_state=0).fit(chunked(X))
    assert unhinted.inertia_ <= 1.005 * KMeans(6, random_state=0).fit(X).inertia_
    assert unhinted.cluster_names_.tolist() == [None] * 6


@pytest.mark.parametrize(
    ("wanted", "columns", "dtype", "tolerance"),
    [(3, 5, float, 1e-9), (0.9, 5, float, 1e-9), (None, 5, float, 1e-9), (2, 100, "f4", 1e-3)],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_pca_is_that_of_the_covariance(client, wanted, columns, dtype, tolerance, weighted):
    data = blobs(2400, columns, dtype=dtype)[0] + 1000
    weights = np.random.default_rng(0).integers(3, size=len(data)) if weighted else None
    model = PCA(wanted).fit(chunked(data), sample_weight=weights)
    variances = np.linalg.eigvalsh(np.cov(data.T, fweights=weights))[::-1]
    assert_allclose(model.explained_variance_, variances[: model.n_components_], rtol=tolerance)
    local = PCA(wanted).fit(data, sample_weight=weights)
    assert_allclose(model.components_, local.components_, atol=tolerance)
    assert model.noise_variance_ == pytest.approx(local.noise_variance_, rel=tolerance)
    codes = model.transform(chunked(data))
    assert codes.dtype == data.dtype
    restored = model.inverse_transform(codes).compute()
    assert_allclose(restored, local.inverse_transform(local.transform(data)), rtol=tolerance)
    score = model.score(chunked(data), sample_weight=weights)
    assert score == pytest.approx(local.score(data, sample_weight=weights), rel=tolerance)


def test_pca_of_wide_rows_iterates_on_products(client, monkeypatch):
    monkeypatch.setattr(pca, "choose_solver", lambda *_, among: among[1])
    data = blobs(1500, 200)[0]
    variances = np.linalg.eigvalsh(np.cov(data.T))[::-1]
    assert_allclose(PCA(3).fit(chunked(data, 400)).explained_variance_, variances[:3])


def test_a_fit_leaves_only_the_users_chunks_on_the_workers(client):
    assert eventually(lambda: not keys_held(client))
    held = chunked(X).map_blocks(np.copy).persist()
    own = {key for [key] in held.__dask_keys__()}
    model = KMeans(6, metric="cosine").fit(held, sample_weight=1.0 + GROUPS)
    KMeans(6).fit(held)
    assert eventually(lambda: keys_held(client) == own)
    assert_array_equal(model.labels_.compute(), model.predict(X))


def test_a_pickle_opens_and_predicts_without_dask(client, tmp_path):
    (tmp_path / "model").write_bytes(pickle.dumps(KMeans(6, init=START).fit(chunked(X))))
    code = """if True:
        import pickle, sys
        from kmeanslab import PCA, LearningAugmentedKMeans
        pickle.load(open("model", "rb")).predict([[0, 0, 0, 0, 0]])
        assert "dask" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
