from decimal import Decimal, localcontext
from itertools import accumulate, product

import numpy as np
import pytest
from scipy.sparse import csr_array

from kmeanslab import KMeans
from kmeanslab.cluster import one_column


@pytest.fixture(autouse=True)
def many_digits():
    with localcontext(prec=250):
        yield


def run_costs(values, weights):
    """A function for the cost of `values[a:b]`, in so many digits that nothing cancels."""
    pairs = [(Decimal(float(x)), Decimal(float(w))) for x, w in zip(values, weights, strict=True)]
    terms = [w for _, w in pairs], [w * x for x, w in pairs], [w * x * x for x, w in pairs]
    mass, sums, squares = (list(accumulate(part, initial=0)) for part in terms)
    return lambda a, b: squares[b] - squares[a] - (sums[b] - sums[a]) ** 2 / (mass[b] - mass[a])


def cost_of(labels, values, weights):
    clusters = (labels == label for label in set(labels))
    return sum(run_costs(values[rows], weights[rows])(0, rows.sum()) for rows in clusters)


def least_cost(values, weights, k):
    """Try every start of every cluster."""
    order, n = np.argsort(values), len(values)
    cost = run_costs(values[order], weights[order])
    runs = [[cost(start, end) for start in range(end)] for end in range(n + 1)]
    best = [0] + [runs[end][0] for end in range(1, n + 1)]
    for _ in range(k - 1):
        best = [0] + [min(map(sum, zip(best, row, strict=False))) for row in runs[1:]]
    return best[n]


@pytest.mark.parametrize("seed", range(6))
def test_no_labelling_is_cheaper(seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.lognormal(size=6), rng.uniform(0.1, 3, 6)
    least = min(cost_of(np.array(each), values, weights) for each in product(range(3), repeat=6))
    model = KMeans(3).fit(values[:, None], sample_weight=weights)
    assert model.inertia_ == pytest.approx(float(least), rel=1e-12)


VALUES = {
    "skewed": lambda rng, n: rng.lognormal(0, 2, n).astype("f4"),
    "copies": lambda rng, n: rng.integers(0, 60, n).astype("u1"),
    "far from 0": lambda rng, n: 1e9 + rng.normal(0, 1e-2, n),
    "far apart": lambda rng, n: rng.normal(size=n) + 1e10 * rng.integers(-1, 2, n),
    "fill values": lambda rng, n: np.r_[rng.normal(size=n - 3), -1e37, 1e30, 1e37],
}
WEIGHTS = {
    "none": lambda rng, n: np.ones(n),
    "some 0": lambda rng, n: np.r_[rng.integers(0, 4, n - 3), 1, 1, 1],
    "wild": lambda rng, n: 10.0 ** rng.uniform(-10, 10, n),
}


@pytest.mark.parametrize(("kind", "weighting"), list(product(VALUES, WEIGHTS)))
def test_reaches_the_optimum(kind, weighting):
    rng = np.random.default_rng(0)
    for n, k in (30, 1), (64, 7), (129, 30), (300, 6):
        values, weights = VALUES[kind](rng, n), WEIGHTS[weighting](rng, n)
        given = None if weighting == "none" else weights
        labels = KMeans(k).fit(values[:, None], sample_weight=given).labels_
        labels, values, weights = (part[weights > 0] for part in (labels, values, weights))
        found, least = cost_of(labels, values, weights), least_cost(values, weights, k)
        assert float(found) == pytest.approx(float(least), rel=1e-9, abs=0)


def test_the_seed_and_the_format_have_no_say_and_the_search_takes_over_at_the_limit(monkeypatch):
    X = np.random.default_rng(0).lognormal(0, 1.5, (20_000, 1))
    exact = KMeans(20, random_state=0).fit(X)
    assert (np.diff(exact.cluster_centers_[:, 0]) > 0).all()
    assert (KMeans(20, random_state=1).fit(csr_array(X)).labels_ == exact.labels_).all()
    assert KMeans(20, split_merge=False, random_state=0).fit(X).inertia_ > exact.inertia_
    monkeypatch.setattr(one_column, "MOST_BYTES", 1e6)
    assert 1 < KMeans(20, random_state=0).fit(X).inertia_ / exact.inertia_ < 1.2
