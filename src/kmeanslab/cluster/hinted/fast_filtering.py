"""Huang et al. (ICLR 2025): the mean of the rows nearest to the best of a few candidate rows."""

import numpy as np
from numpy import ndarray

from ..assign import distances_to, leading_means
from ..problem import Problem
from ..result import Clustering
from .common import alphas, cheapest, class_rows, shares_of

CANDIDATES = 10
SAMPLE_SHARE = 1 / 20
TRIM = 1.3  # times α: the share of the sample that a candidate's score leaves out


def _estimate(X: ndarray, rows: ndarray, grid: ndarray, rng: np.random.Generator) -> ndarray:
    candidates = X[rng.choice(rows, min(CANDIDATES, len(rows)), replace=False)]
    sample = rng.choice(rows, max(1, int(len(rows) * SAMPLE_SHARE)), replace=False)
    running = np.cumsum(np.sort(distances_to(X, sample, candidates), axis=0), axis=0)
    winners = running[shares_of(len(sample), 1 - TRIM * grid) - 1].argmin(axis=1)
    means = np.empty((len(grid), X.shape[1]))
    for winner in np.unique(winners):
        order = np.argsort(
            distances_to(X, rows, candidates[winner : winner + 1])[:, 0], kind="stable"
        )
        won = winners == winner
        means[won] = leading_means(X, rows[order], shares_of(len(rows), 1 - grid[won]))
    return means


def fit(problem: Problem, alpha: float | None = None) -> Clustering:
    classes, grid = class_rows(problem), alphas(alpha, 0.3)
    estimates = np.full((len(grid), max(len(classes), 1), problem.X.shape[1]), np.nan)
    for hint, rows in enumerate(classes):
        if len(rows):
            estimates[:, hint] = _estimate(problem.X, rows, grid, problem.rng)
    return cheapest(problem, estimates, "alpha", grid)
