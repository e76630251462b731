"""Nguyen, Chaturvedi and Nguyen (ICLR 2023): the mean of each coordinate's tightest window."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from ...kernels.windows import tightest_window_means
from ..problem import Problem
from ..result import Clustering
from .columns import by_columns
from .common import alphas, cheapest, class_rows, shares_of


def fit(problem: Problem, alpha: float | None = None) -> Clustering:
    classes, grid = class_rows(problem), alphas(alpha, 0.5)

    def estimator(hint: int, sorted_columns: Callable[[ndarray], ndarray]) -> ndarray:
        values = sorted_columns(classes[hint])
        means = np.empty((len(grid), len(values)))
        tightest_window_means(values, shares_of(values.shape[1], 1 - grid), means)
        return means

    return cheapest(problem, by_columns(problem.X, classes, len(grid), estimator), "alpha", grid)
