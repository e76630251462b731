"""The exact optimum for a single column."""

import numpy as np
from numpy import ndarray

from ..arrays import as_rows, near_one
from ..kernels.one_column import BLOCK, Runs, add_cluster, join_within_groups
from ..progress import announce
from .assign import label_means
from .problem import Problem
from .rows import take_points

MOST_ROWS = 20_000_000  # they are sorted in memory
MOST_BYTES = 1e9  # each distinct value takes 150, and 4 more for each cluster


def _distinct(values: ndarray, weights: ndarray) -> tuple[ndarray, ndarray]:
    """The distinct values that have weight, in rising order, and the weight of each."""
    if not len(weights):
        return np.unique(values, return_counts=True)
    values, places = np.unique(values, return_inverse=True)
    weights = np.bincount(places, near_one(weights)[0])
    return values[weights > 0], weights[weights > 0]


def _runs(values: ndarray, weights: ndarray) -> Runs:
    singles = np.zeros((len(values) + 1, 4))  # the last is empty, so that every end has a head
    singles[:-1, 0], singles[:-2, 2] = weights, np.diff(values)
    heads, tails = np.empty_like(singles), np.empty_like(singles)
    join_within_groups(singles, BLOCK, heads, tails)
    blocks = tails[::BLOCK].copy()
    block_heads, block_tails = np.empty((2, len(blocks).bit_length(), *blocks.shape))
    for level in range(len(block_heads)):
        join_within_groups(blocks, 1 << level, block_heads[level], block_tails[level])
    return Runs(singles, heads, tails, block_heads, block_tails)


def _cluster_sizes(values: ndarray, weights: ndarray, k: int) -> ndarray:
    runs, n = _runs(values, weights), len(values)
    starts, costs = np.empty((k, n + 1), np.int32), np.full(n + 1, np.inf)
    costs[0] = 0
    for j in range(k):
        before, costs = costs, np.full(n + 1, np.inf)
        # Each cluster, those to come too, needs a value. The last one ends with the values.
        add_cluster(runs, before, j + 1 if j < k - 1 else n, n - (k - 1 - j), costs, starts[j])
        announce("searching")
    edges = [n]
    for j in reversed(range(k)):
        edges.append(starts[j, edges[-1]])
    return np.diff(edges[::-1])


def optimal_centres(problem: Problem) -> ndarray | None:
    """In rising order. None if the problem is not one Euclidean column, or is too large."""
    (n, d), k = problem.X.shape, problem.k
    if d > 1 or problem.on_sphere or n > MOST_ROWS:
        return None
    values, weights = _distinct(take_points(problem.X, np.arange(n)).ravel(), problem.weights)
    if len(values) < k or len(values) * (150 + 4 * k) > MOST_BYTES:
        return None
    values, weights = values.astype(np.float64), weights.astype(np.float64)
    labels = np.repeat(np.arange(k, dtype=np.int32), _cluster_sizes(values, weights, k))
    return label_means(as_rows(values[:, None]), labels, k, weights)[0]
