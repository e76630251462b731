"""Ergun, Feng, Silwal, Woodruff and Zhou (ICLR 2022), Algorithm 1.

In each coordinate, half of a class finds the shortest interval that holds most of its values, and
the other half is averaged inside it. One random split serves all the coordinates of a class.
"""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from ...kernels.windows import shortest_interval_means
from ..problem import Problem
from ..result import Clustering
from .columns import by_columns
from .common import alphas, cheapest, class_rows, shares_of

HIGHEST_ALPHA = 0.15
SMALL_CLASS = 10  # up to this size, the plain mean


def estimate(X: ndarray, shuffled: list[ndarray], grid: ndarray) -> ndarray:
    """α × classes × columns, from each class's rows in random order."""

    def estimator(hint: int, sorted_columns: Callable[[ndarray], ndarray]) -> ndarray:
        rows = shuffled[hint]
        if len(rows) <= SMALL_CLASS:
            return sorted_columns(rows).mean(axis=1, dtype=np.float64)
        half = len(rows) // 2
        guides, values = sorted_columns(rows[:half]), sorted_columns(rows[half:])
        means = np.empty((len(grid), len(values)))
        shortest_interval_means(guides, values, shares_of(half, 1 - 5 * grid), means)
        return means

    return by_columns(X, shuffled, len(grid), estimator)


def fit(problem: Problem, alpha: float | None = None) -> Clustering:
    shuffled = [problem.rng.permutation(rows) for rows in class_rows(problem)]
    grid = alphas(alpha, HIGHEST_ALPHA)
    return cheapest(problem, estimate(problem.X, shuffled, grid), "alpha", grid)
