"""Limits on the clusters' sizes."""

import networkx as nx
import numpy as np
import pytest
import reference
from scipy import sparse
from scipy.spatial.distance import cdist

from kmeanslab import KMeans
from kmeanslab.cluster import kmeans, registry
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.sizes import Limits, assign_within, cheapest_assignment
from kmeanslab.errors import InputError
from kmeanslab.kernels.threads import use_threads

X = np.random.default_rng(0).lognormal(size=(203, 3))


def min_cost_flow(costs, least, most):
    (n, k), graph = costs.shape, nx.DiGraph()
    graph.add_nodes_from(range(n), demand=-1)
    graph.add_node("sink", demand=n - k * least)
    for j in range(k):
        graph.add_node(n + j, demand=least)
        graph.add_edge(n + j, "sink", capacity=most - least)
        graph.add_weighted_edges_from((i, n + j, int(costs[i, j])) for i in range(n))
    return nx.min_cost_flow_cost(graph)


@pytest.mark.parametrize("seed", range(60))
def test_the_assignment_is_a_min_cost_flow_from_any_prices(seed):
    rng = np.random.default_rng(seed)
    k, top = int(rng.integers(2, 12)), [2, 10, 10**6][seed % 3]  # few values give many ties
    n = int(rng.integers(k, 120))
    least = n // k if seed & 1 else int(rng.integers(n // k + 1))
    most = -(-n // k) + (0 if seed & 2 else int(rng.integers(n // 2 + 1)))
    costs = (rng.integers(top, size=(n, k)) + rng.integers(top, size=k)).astype(float)
    start = rng.normal(0, top, k) * (rng.random(k) < 0.7) * bool(seed & 4)
    labels = cheapest_assignment(costs, Limits(least, most), start)[0]
    sizes = np.bincount(labels, minlength=k)
    assert least <= sizes.min() and sizes.max() <= most
    assert costs[np.arange(n), labels].sum() == min_cost_flow(costs, least, most)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("search", [True, False, "paper"])
@pytest.mark.parametrize(("least", "most"), [(40, 41), (30, None), (None, 45)])
def test_a_fit_ends_on_optimal_labels_and_their_means(kind, metric, search, least, most):
    model = KMeans(5, metric=metric, min_size=least, max_size=most, split_merge=search)
    labels = model.set_params(random_state=0).fit_predict(kind(X))
    least, most, sizes = least or 0, most or 203, np.bincount(labels)
    assert least <= sizes.min() and sizes.max() <= most
    costs = cdist(X, model.cluster_centers_, metric.replace("euc", "sqeuc"))
    assert model.inertia_ == pytest.approx(costs[np.arange(203), labels].sum())
    assert model.inertia_ == pytest.approx(reference.least_cost_within(costs, least, most))
    place = reference.unit if metric == "cosine" else np.asarray
    means = place([place(X)[labels == j].mean(axis=0) for j in range(5)])
    np.testing.assert_allclose(model.cluster_centers_, means)


def test_many_clusters_are_searched_within_the_limits(monkeypatch):
    def fit(seed):
        return KMeans(25, min_size=8, max_size=9, random_state=seed).fit(X)

    searched = [fit(seed) for seed in range(5)]
    costs = reference.squared_distances(X, searched[0].cluster_centers_)
    assert searched[0].inertia_ == pytest.approx(reference.least_cost_within(costs, 8, 9))
    monkeypatch.setattr(kmeans, "MANY_CLUSTERS", 26)
    assert sum(model.inertia_ for model in searched) < sum(fit(s).inertia_ for s in range(5))


def test_weights_scale_the_cost_and_limits_count_rows():
    weights = np.arange(203) % 4
    labels, cost = assign_within(X, X[:4], 50, 51, weights)
    costs = reference.squared_distances(X, X[:4]) * weights[:, None]
    assert cost == pytest.approx(reference.least_cost_within(costs, 50, 51))
    assert set(np.bincount(labels)) == {50, 51}


@pytest.mark.parametrize("k", [3, 7, 29, 203])
def test_equal_shares_give_sizes_that_differ_by_at_most_one(k):
    labels = KMeans(k, min_size=1 / k, max_size=1 / k, random_state=0).fit_predict(X)
    assert set(np.bincount(labels, minlength=k)) == {203 // k, -(-203 // k)}


def test_limits_that_the_best_clusters_meet_change_nothing():
    rows = reference.blobs(0, 300, 4, 5, spread=10)[0]
    free, limited = (KMeans(5, min_size=size, random_state=0).fit(rows) for size in (None, 20))
    assert (free.labels_ == limited.labels_).all()


def test_copies_of_a_row_are_split_between_clusters():
    model = KMeans(4, max_size=5, random_state=0).fit(np.repeat([[0.0], [9.0]], [15, 5], axis=0))
    assert np.bincount(model.labels_).tolist() == [5] * 4 and model.inertia_ == 0


@pytest.mark.parametrize("far", [1e8, 1e37])
def test_a_far_start_leaves_no_trace(far):
    start = np.vstack([X[:3], np.full(3, far)])
    model = KMeans(4, init=start, min_size=50).fit(X)
    costs = reference.squared_distances(X, model.cluster_centers_)
    assert model.inertia_ == pytest.approx(reference.least_cost_within(costs, 50, 203))


def test_a_lift_keeps_the_limits():
    lifted = lift(X, registry.fit("kmeans", X[:, :1], 7, max_size=29))
    assert (np.bincount(lifted.labels) == 29).all()


def test_the_thread_count_changes_no_bit():
    rows, fits = np.random.default_rng(0).lognormal(size=(6000, 20)), []
    for threads in 1, 3:
        with use_threads(threads):
            fits.append(KMeans(6, max_size=1000, random_state=0).fit(rows).cluster_centers_)
    assert np.array_equal(*fits)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_size": 41}, "need 205 rows, and there are 203. It can be at most 40"),
        ({"max_size": 0.1}, "hold 105 rows, and there are 203. It must be at least 41"),
        ({"min_size": 50, "max_size": 45}, "min_size=50 can't be met"),
        ({"max_size": 50.5}, "a whole number of rows from 1, a share"),
        ({"min_size": -1}, "min_size of kmeans must be"),
        ({"max_size": True}, "max_size of kmeans must be"),
    ],
)
def test_limits_that_cannot_be_met_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        KMeans(5, **settings).fit(X)
