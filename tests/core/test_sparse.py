"""Sparse rows, against the same rows as an array."""

import json
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest
import reference
from scipy import sparse
from sklearn.preprocessing import normalize

from kmeanslab import PCA, GuidedKMeans, KMeans, LearningAugmentedKMeans, SoftKMeans, pipeline
from kmeanslab.cluster import guided, registry
from kmeanslab.cluster.assign import all_distances, assign, label_means, nearest, own_distances
from kmeanslab.cluster.kmeans import canonical_order
from kmeanslab.errors import InputError
from kmeanslab.kernels.threads import use_threads

X, TOPICS = reference.documents(0, 300, 150, 5)
DENSE = X.toarray()


@pytest.mark.parametrize("seed", range(24))
def test_labels_are_the_dense_ones_even_where_rounding_breaks_ties(seed):
    d, k = [5, 64, 129, 141, 300, 1000][seed % 6], [1, 7, 20, 40, 70, 130][seed // 4]
    rows = normalize(reference.documents(seed, 400, d, 4, words=3)[0])  # most are orthogonal
    rows = sparse.vstack([rows, sparse.csr_array((3, d))]) * [1, 1e100, 1e-100, -1][seed % 4]
    dense = rows.toarray()
    assert (nearest(rows, dense[:k]) == nearest(dense, dense[:k])).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_distances_keep_their_digits_beside_a_large_column(offset):
    dense = np.column_stack([DENSE, offset + TOPICS])
    rows, centres = sparse.csr_array(dense), np.vstack([dense[:9], dense.mean(axis=0)])
    expected, labels = reference.squared_distances(dense, centres), np.arange(300) % 10
    np.testing.assert_allclose(all_distances(rows, centres), expected, rtol=1e-10)
    own = expected[np.arange(300), labels]
    np.testing.assert_allclose(own_distances(rows, centres, labels), own, rtol=1e-10)
    assert assign(rows, centres)[1] == pytest.approx(expected.min(axis=1).sum())
    np.testing.assert_allclose(label_means(rows, labels, 10)[0], label_means(dense, labels, 10)[0])


def test_a_centre_too_far_for_float32_takes_no_row():
    centres = np.vstack([np.full(150, 1e60), DENSE[:4]])
    assert (nearest(X, centres) == nearest(DENSE, centres)).all()


@pytest.mark.parametrize("seed", range(8))
def test_lloyd_is_the_dense_one(seed):
    rng, k = np.random.default_rng(seed), [3, 20][seed % 2]
    rows = reference.documents(seed, 500, 200, 6)[0]
    weights = rng.integers(0, 4, 500) if seed & 2 else None
    start = rows[:k].toarray()
    start[-1] += 50 * (seed % 3 == 0)  # this cluster is empty at first
    model = partial(KMeans, k, init=start, metric=["euclidean", "cosine"][seed // 4])
    ours, dense = (model().fit(data, sample_weight=weights) for data in (rows, rows.toarray()))
    assert (ours.labels_ == dense.labels_).all() and ours.n_iter_ == dense.n_iter_
    np.testing.assert_allclose(ours.cluster_centers_, dense.cluster_centers_, atol=1e-12)
    assert ours.inertia_ == pytest.approx(dense.inertia_)
    np.testing.assert_allclose(ours.transform(rows), dense.transform(rows.toarray()), atol=1e-7)


@pytest.mark.parametrize("init", ["k-means++", "random", "farthest"])
def test_seeding_draws_the_dense_rows(init):
    fit = KMeans(5, init=init, split_merge="paper", random_state=0).fit_predict
    assert (fit(X) == fit(DENSE)).all()


@pytest.mark.parametrize("name", registry.ALGORITHMS)
def test_an_algorithm_takes_sparse_rows_or_says_that_it_cannot(name):
    if not registry.ALGORITHMS[name].sparse:
        with pytest.raises(InputError, match=f"{name} can't take sparse rows"):
            registry.fit(name, X, 5, hints=TOPICS)
        return
    result = registry.fit(name, X, 5, hints=TOPICS)
    assert result.cost == pytest.approx(reference.cost(DENSE, result.centres))
    assert result.cost < 1.01 * registry.fit(name, DENSE, 5, hints=TOPICS).cost


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
def test_soft_kmeans_is_the_dense_one(metric):
    model = partial(SoftKMeans, 5, beta=8.0, metric=metric, init=DENSE[:5], split_merge=False)
    ours, dense = (model().fit(data, sample_weight=TOPICS + 1) for data in (X, DENSE))
    np.testing.assert_allclose(ours.cluster_centers_, dense.cluster_centers_, atol=1e-9)
    np.testing.assert_allclose(ours.predict_proba(X), dense.predict_proba(DENSE), atol=1e-8)
    assert ours.free_energy_ == pytest.approx(dense.free_energy_)


@pytest.mark.parametrize("components", [None, 6])
def test_wrong_hints_are_found(components):
    hints = np.where(np.arange(300) < 20, (TOPICS + 1) % 5, TOPICS)
    model = LearningAugmentedKMeans(n_components=components, random_state=0).fit(X, hints)
    assert (model.predict_names(X) == TOPICS).mean() > 0.97
    assert set(model.disagreements_[:15]) <= set(range(20))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("columns", [100, 600])
def test_guided_repairs_hints_and_its_saved_predictor_takes_both_kinds(metric, columns):
    rows, topics = reference.documents(0, 900, columns, 4, words=30)
    hints = np.where(np.arange(700) < 100, (topics[:700] + 1) % 4, topics[:700])
    model = GuidedKMeans(metric=metric, random_state=0).fit(rows[:700], hints)
    assert (model.labels_ == topics[:700]).mean() > 0.98
    new = rows[700:] * (64 if metric == "cosine" else 1)
    assert (model.predict(new) == topics[700:]).mean() > 0.98
    saved = guided.from_dict(json.loads(json.dumps(guided.to_dict(model.predictor_))))
    expected = model.predict_proba(rows[700:])
    np.testing.assert_allclose(saved.predict_proba(new.toarray()), expected, atol=1e-4)


@pytest.mark.parametrize("shape", [(300, 40), (40, 300), (1100, 1050)])
@pytest.mark.parametrize("weighted", [False, True])
def test_pca_is_the_dense_one(shape, weighted):
    dense = reference.documents(1, *shape, 5)[0].toarray()
    dense[:, 0] += 1e7
    rows, weights = sparse.csr_array(dense), np.arange(shape[0]) % 3 if weighted else None
    ours, theirs = (PCA(4).fit(data, sample_weight=weights) for data in (rows, dense))
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.transform(rows), theirs.transform(dense), atol=1e-4)
    assert ours.score(rows) == pytest.approx(theirs.score(dense))


def test_pca_finds_each_copy_of_a_repeated_variance_and_a_share():
    categories = np.concatenate([np.arange(1200), np.repeat(np.arange(6), 50)])
    one_hot = sparse.csr_array(sparse.eye_array(1200))[categories]
    variances = PCA(5).fit(one_hot).explained_variance_
    np.testing.assert_allclose(variances, 51 / 1499)
    assert PCA(0.9).fit(X).n_components_ == PCA(0.9).fit(DENSE).n_components_


@pytest.mark.parametrize("method", ["none", "standard", "minmax", "robust"])
def test_scaling_gives_the_dense_distances(method):
    dense = np.column_stack([DENSE, np.full(300, 7.0), np.zeros(300), 100.0 + np.arange(300)])
    rows, scaling = pipeline.scale(sparse.csr_array(dense), method)
    scaled, expected = rows.matrix.toarray(), pipeline.scale(dense, method)[0]
    np.testing.assert_allclose(scaled - scaled[0], expected - expected[0], atol=1e-9)
    np.testing.assert_allclose(scaling.restore(scaled), dense, atol=1e-9)


def untidy():
    """Each value in two halves, in falling order of columns, and a stored zero."""
    values, columns, starts = [], [], [0]
    for row in DENSE:
        stored = np.flatnonzero(row)[::-1]
        values += [*row[stored] / 2, *row[stored] / 2, 0]
        columns += [*stored, *stored, 3]
        starts.append(len(values))
    return sparse.csr_array((values, columns, starts), shape=X.shape)


def with_long_indices():
    rows = X.copy()
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


@pytest.mark.parametrize("make", [untidy, with_long_indices, X.tocsc, X.tocoo, X.tolil])
def test_any_layout_gives_the_same_bits_and_is_left_alone(make):
    rows, model = make(), KMeans(5, random_state=0)
    assert (model.fit(rows).cluster_centers_ == model.fit(X).cluster_centers_).all()
    assert rows.nnz == make().nnz and np.array_equal(rows.data, make().data)


def test_bad_matrices_are_refused():
    rows = X.copy()
    rows.data[rows.indptr[7]] = np.nan
    with pytest.raises(InputError, match=f"NaN in row 7, column {rows.indices[rows.indptr[7]]}"):
        KMeans(2).fit(rows)
    rows.indices[0] = 150
    with pytest.raises(InputError, match="not a valid sparse matrix"):
        KMeans(2).fit(rows)
    for model in KMeans(5000), PCA(5000):
        with pytest.raises(InputError, match=r"5,000 dense \w+ of 2,000,000 columns need"):
            model.fit(sparse.csr_array((5000, 2_000_000)))


def test_few_distinct_rows_are_the_answer():
    rows = sparse.vstack([X[:2]] * 5 + [sparse.csr_array((4, 150))])
    with pytest.warns(match="only 3 distinct"):
        assert KMeans(5).fit(rows).inertia_ == 0


@pytest.mark.parametrize("model", [KMeans(3), SoftKMeans(3), LearningAugmentedKMeans(), PCA(2)])
def test_rows_are_never_made_dense(model):
    rows, topics = reference.documents(0, 3000, 20_000, 3)
    model.fit(X, TOPICS)  # compile
    tracemalloc.start()
    model.fit(rows, topics).transform(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000 * 20_000 / 8


def test_the_thread_count_changes_no_bit():
    rows, fits = reference.documents(0, 8000, 3000, 12, words=30)[0], []
    for threads in 1, 3:
        with use_threads(threads):
            fits.append(KMeans(12, metric="cosine", random_state=0).fit(rows).cluster_centers_)
    assert np.array_equal(*fits)


def test_wide_centres_are_ordered_like_narrow_ones():
    centres = reference.documents(0, 30, 2000, 3)[0].toarray()
    assert (canonical_order(centres) == np.lexsort(centres.T[::-1])).all()


def test_the_algorithms_load_no_sparse_code():
    code = "import sys, kmeanslab.pipeline, kmeanslab.cluster.soft;"
    code += "sys.exit('scipy.sparse' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
