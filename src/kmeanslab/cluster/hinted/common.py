"""From one estimate for each class of hints to k centres under the hints' names."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import ndarray

from ...arrays import as_rows, as_weights
from ...errors import InputError
from .. import kmeans
from ..assign import nearest
from ..problem import Problem
from ..result import Clustering
from ..seeding import complete, seed

GRID_SIZE = 15
MOST_REPEATS = 50_000_000  # rows that whole-number weights may stand for
MOST_SPARE_CLASSES = 2000  # beyond k
MOST_DENSE_CELLS = 1 << 21  # a larger table of votes is sparse


def alphas(alpha: float | None, highest: float) -> ndarray:
    return np.linspace(0.01, highest, GRID_SIZE) if alpha is None else np.array([float(alpha)])


def shares_of(size: int, shares: ndarray) -> ndarray:
    """⌊share × size⌋, at least 1. The epsilon is there as (1 − 0.3) × 90 is under 63 in floats."""
    return np.maximum(np.floor(shares * size + 1e-9), 1).astype(np.int64)


def class_count(problem: Problem) -> int:
    count = int(problem.hints.max()) + 1
    if count > problem.k + MOST_SPARE_CLASSES:
        raise InputError(
            f"the hints have {count} classes for {problem.k} clusters; the limit is "
            f"{MOST_SPARE_CLASSES} more classes than clusters. Are they ids or measurements?"
        )
    return max(count, 0)


def class_rows(problem: Problem) -> list[ndarray]:
    """The row numbers under each hint. A row of weight w is listed w times."""
    hints, weights, count = problem.hints, problem.weights, class_count(problem)
    # Short integers get a radix sort.
    rows = np.argsort(hints.astype(np.int16) if count < 2**15 else hints, kind="stable")
    if len(weights):
        if (weights % 1).any() or weights.sum() > max(MOST_REPEATS, len(weights)):
            raise InputError(
                "this method counts rows, so sample_weight must hold whole numbers with a sum of "
                f"at most {MOST_REPEATS:,}; auto, lloyd and label_means take any weights"
            )
        rows = np.repeat(rows, weights[rows].astype(np.int64))
    edges = np.searchsorted(hints[rows], np.arange(count + 1))
    return [rows[edges[hint] : edges[hint + 1]] for hint in range(count)]


def to_centres(problem: Problem, estimates: ndarray) -> ndarray:
    """k centres from the classes' estimates, which are NaN for a class with no rows."""
    X, k, weights = problem.X, problem.k, problem.weights
    present = np.flatnonzero(~np.isnan(estimates[:, 0]))
    if len(present) > k:
        known = problem.hints >= 0
        mass = np.bincount(problem.hints[known], weights[known] if len(weights) else None)[present]
        classes = Problem(
            as_rows(estimates[present]), k, as_weights(mass, len(mass)), present[:0], 0
        )
        return problem.allowed(kmeans.fit(classes).centres)
    if len(present) == k:
        return problem.allowed(estimates[present])
    if len(present) == 0:
        return problem.allowed(seed(X, k, "plain", problem.rng, weights))
    centres = complete(X, problem.allowed(estimates[present]), k, problem.rng, weights)
    centres = problem.allowed(centres)
    if len(estimates) > k:
        return centres
    return centres[np.argsort(np.concatenate([present, np.setdiff1d(np.arange(k), present)]))]


def vote_table(problem: Problem, labels: ndarray, size: int, least_width: int = 0) -> Any:
    """The weight of the rows with each label (first axis) and each hint (second).

    A small table is an array. A large one, in which few cells can have rows, is a sparse array.
    """
    width = max(class_count(problem), least_width) + 1
    weights = problem.weights if len(problem.weights) else None
    columns = np.maximum(problem.hints, -1) + 1
    if size * width <= MOST_DENSE_CELLS:
        cells = labels.astype(np.int64) * width + columns
        return np.bincount(cells, weights, size * width).reshape(size, width)[:, 1:]
    from scipy.sparse import csr_array

    votes = np.ones(len(labels)) if weights is None else weights
    return csr_array((votes, (labels, columns)), shape=(size, width))[:, 1:]


def name_clusters(problem: Problem, result: Clustering, rematch: bool) -> Clustering:
    """Say which hint each cluster answers to. With up to k classes, cluster i answers to hint i.

    Unless `rematch` is set, the centres are taken to be in that order already.
    """
    k, count = problem.k, class_count(problem)
    hint_of = np.where(np.arange(k) < count, np.arange(k), -1)
    if not rematch and count <= k:
        return replace(result, hint_of=hint_of)
    votes = vote_table(problem, result.labels, k, least_width=k)
    # Clusters that the votes can't place keep an order that doesn't depend on the seed.
    order = kmeans.canonical_order(result.centres)
    partners = best_matching(votes[order])
    if count > k:
        hint_of = np.sort(partners)
    centres = result.centres[order[np.argsort(partners)]]
    return replace(result, centres=centres, labels=nearest(problem.X, centres), hint_of=hint_of)


def agreement(problem: Problem, labels: ndarray) -> float:
    """Cohen's κ between clusters and hints, once matched: 0 is chance, and 1 is every row."""
    votes = vote_table(problem, labels, problem.k)
    votes = (votes if problem.k <= votes.shape[1] else votes.T) / (votes.sum() or 1)
    partners = best_matching(votes)
    chance = votes.sum(axis=1) @ votes.sum(axis=0)[partners]
    return float((votes[np.arange(len(partners)), partners].sum() - chance) / (1 - chance or 1))


def best_matching(votes: Any) -> ndarray:
    """A different column for each row, with the greatest sum."""
    favourites = votes.argmax(axis=1)
    if len(set(favourites.tolist())) == len(favourites):
        return favourites
    if not isinstance(votes, ndarray):
        return _sparse_matching(votes)
    from scipy.optimize import linear_sum_assignment  # slow to import, and often not needed

    return linear_sum_assignment(votes, maximize=True)[1]


def _sparse_matching(votes: Any) -> ndarray:
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    size, width = votes.shape
    # The solver must match every row, and takes 0 for no edge. So each row gets a spare column,
    # and each edge 1 more. On whole numbers, rounding can't make it cycle.
    edges = sparse.csr_array(votes, copy=True)
    edges.data = np.ceil(edges.data / (edges.max() or 1) * 2**20) + 1
    edges = sparse.hstack([edges, sparse.eye_array(size)], format="csr")
    edges.indices, edges.indptr = edges.indices.astype(np.int32), edges.indptr.astype(np.int32)
    partners = min_weight_full_bipartite_matching(edges, maximize=True)[1].astype(np.int64)
    unmatched = np.flatnonzero(partners >= width)
    partners[unmatched] = np.setdiff1d(np.arange(width), partners)[: len(unmatched)]
    return partners


def cheapest(
    problem: Problem, estimates: Iterable[ndarray], key: str, values: ndarray
) -> Clustering:
    """The best of the estimates that a method made, one for each value of its parameter."""
    results = (
        problem.score(to_centres(problem, estimate), "estimating", **{key: float(value)})
        for estimate, value in zip(estimates, values, strict=True)
    )
    return name_clusters(problem, min(results, key=lambda result: result.cost), rematch=False)
