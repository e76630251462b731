"""The search's parts: Ward's merges, the samples, and the quick setting."""

from itertools import combinations

import numpy as np
import pytest
import reference
import sklearn.cluster
from scipy.sparse import csr_array
from sklearn.datasets import load_digits

from kmeanslab import KMeans, SoftKMeans
from kmeanslab.arrays import as_rows
from kmeanslab.cluster.problem import make_problem
from kmeanslab.cluster.sample import sampled
from kmeanslab.kernels.moves import MANY_VALUES, Merges, find_partners, merge_cheapest
from kmeanslab.kernels.threads import share


def cost(X, centres, weights=1.0):
    return (reference.squared_distances(X, centres).min(axis=1) * weights).sum()


def merged_by_brute_force(means, mass, count):
    def spread(group):
        centre = np.average(means[group], axis=0, weights=mass[group])
        return mass[group] @ ((means[group] - centre) ** 2).sum(axis=1)

    groups = [[j] for j in range(len(means))]
    for _ in range(count):
        pairs = combinations(groups, 2)
        a, b = min(pairs, key=lambda p: spread(p[0] + p[1]) - spread(p[0]) - spread(p[1]))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    return sorted(np.average(means[g], axis=0, weights=mass[g]).tolist() for g in groups)


@pytest.mark.parametrize("seed", range(8))
def test_merges_are_those_that_raise_the_cost_least(seed):
    rng = np.random.default_rng(seed)
    means, mass, count = rng.normal(size=(12, 1 + seed)), rng.lognormal(0, 2, 12), 3 + seed
    expected = merged_by_brute_force(means, mass, count)
    merges = Merges(np.ones(12), np.zeros(12, np.int64), np.empty(12), np.zeros(12, np.int64))
    share(0, find_partners, means, mass, merges)
    merge_cheapest(means, mass, merges, count)
    assert np.allclose(sorted(means[merges.partners >= 0].tolist()), expected)


def test_rough_merges_of_many_wide_means_still_join_only_groups_that_belong_together():
    rng, k = np.random.default_rng(0), 600
    groups = rng.normal(0, 10, (k // 3, 512))
    means, mass = groups.repeat(3, axis=0) + rng.normal(size=(k, 512)), np.ones(k)
    assert means.size > MANY_VALUES
    expected = means.reshape(-1, 3, 512).mean(axis=1)
    merges = Merges(np.ones(k), np.zeros(k, np.int64), np.empty(k), np.zeros(k, np.int64))
    share(0, find_partners, means, mass, merges)
    merge_cheapest(means, mass, merges, 2 * k // 3)
    assert np.allclose(means[merges.partners >= 0], expected)


def test_a_samples_cost_is_that_of_all_rows_on_average():
    rng = np.random.default_rng(0)
    X, weights = as_rows(rng.lognormal(0, 1.5, (6000, 3))), rng.integers(0, 4, 6000)
    parts = [sampled(make_problem(X, 4, weights, None, seed), 300) for seed in range(100)]
    assert all(len(part.X) <= 300 and part.weights.min() > 0 for part in parts)
    costs = [cost(part.X, X[:4], part.weights) for part in parts]
    assert np.mean(costs) == pytest.approx(cost(X, X[:4], weights), rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_search_on_a_sample_finds_three_far_rows_and_ends_on_the_means(seed):
    X = reference.blobs(seed, 60_000, 3, 5, 6)[0]
    X[[5, 30_000, 59_999]] += 3000
    model = KMeans(6, random_state=seed).fit(X)
    assert np.bincount(model.labels_).min() == 3
    assert np.allclose(model.cluster_centers_, [X[model.labels_ == j].mean(0) for j in range(6)])
    assert model.inertia_ == pytest.approx(cost(X, model.cluster_centers_))


def test_rare_distinct_rows_that_a_sample_misses_still_get_centres():
    X = np.repeat([[-1000.0, 0], [1000, 0]], 30_000, axis=0)
    X[:4, 1] = 1, 2, 3, 3.1
    assert KMeans(5, random_state=0).fit(X).inertia_ == pytest.approx(0.005)


def test_sparse_rows_gain_as_much_from_the_search_as_dense_ones():
    X = load_digits().data[:600]
    dense, sparse, plain = (
        np.mean(
            [KMeans(20, split_merge=moves, random_state=s).fit(rows).inertia_ for s in range(4)]
        )
        for rows, moves in [(X, True), (csr_array(X), True), (X, False)]
    )
    assert sparse == pytest.approx(dense, rel=0.005) and sparse < 0.99 * plain


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("copies", [1, 6])
def test_the_quick_setting_beats_converged_lloyd_from_random_rows(metric, copies):
    X = np.tile(load_digits().data, (copies, 1))
    X += np.random.default_rng(0).normal(size=X.shape)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    model = KMeans(40, metric=metric, split_merge="quick", random_state=0).fit(X)
    peer = sklearn.cluster.KMeans(40, init="random", n_init=1, random_state=0).fit(X)
    centres = peer.cluster_centers_
    if metric == "cosine":
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        assert np.allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1)
    assert (model.labels_ == reference.squared_distances(X, model.cluster_centers_).argmin(1)).all()
    assert cost(X, model.cluster_centers_) < cost(X, centres)


def test_within_limits_on_size_the_quick_setting_still_ends_on_the_means():
    X = np.random.default_rng(0).lognormal(size=(300, 2))
    model = KMeans(3, max_size=100, split_merge="quick", random_state=0).fit(X)
    assert np.allclose(model.cluster_centers_, [X[model.labels_ == j].mean(0) for j in range(3)])


def test_soft_k_means_has_no_quick_setting():
    with pytest.raises(ValueError, match='true, false or "paper"'):
        SoftKMeans(2, split_merge="quick").fit(np.eye(4))
