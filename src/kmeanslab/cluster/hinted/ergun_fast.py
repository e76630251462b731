"""Ergun et al.'s Algorithm 3: Algorithm 1 on a sample, and assignment in a random projection.

An exact search in a Gaussian projection stands in for the paper's terminal embedding and
approximate search. That quick assignment picks α; the result's labels are exact, as always.
"""

import math

import numpy as np
from numpy import ndarray

from ...arrays import frozen, row_chunks
from ..assign import nearest, own_distances
from ..problem import Problem
from ..result import Clustering
from . import ergun
from .common import alphas, class_count, class_rows, name_clusters, to_centres


def _estimates(problem: Problem, grid: ndarray) -> ndarray:
    rng, wanted = problem.rng, 100 * max(math.log(problem.k), 1)
    shuffled = [rng.permutation(rows) for rows in class_rows(problem)]
    estimates = np.full((len(grid), max(len(shuffled), 1), problem.X.shape[1]), np.nan)
    # The values of α that keep all of every class share one sort.
    keeps_all = grid * max(map(len, shuffled), default=0) <= wanted
    if keeps_all.any():
        estimates[keeps_all] = ergun.estimate(problem.X, shuffled, grid[keeps_all])
    for a in np.flatnonzero(~keeps_all):
        chances = [min(1.0, wanted / (grid[a] * max(len(rows), 1))) for rows in shuffled]
        samples = [
            rows[: rng.binomial(len(rows), p)] for rows, p in zip(shuffled, chances, strict=True)
        ]
        estimates[a] = ergun.estimate(problem.X, samples, grid[a : a + 1])[0]
    return estimates


def fit(problem: Problem, alpha: float | None = None) -> Clustering:
    X, hints, grid = problem.X, problem.hints, alphas(alpha, ergun.HIGHEST_ALPHA)
    candidates = [to_centres(problem, estimate) for estimate in _estimates(problem, grid)]
    size = max(1, math.ceil(math.log2(len(X))))
    # With no more columns than that, there is nothing to gain from a projection.
    gaussian = problem.rng.normal(size=(X.shape[1], size)) if size < X.shape[1] else None
    origin = X[0].astype(np.float64)

    def project(rows: ndarray) -> ndarray:
        if gaussian is None:
            return rows
        out = np.empty((len(rows), size), np.float32 if X.itemsize < 8 else np.float64)
        for chunk in row_chunks(rows):
            out[chunk] = (rows[chunk] - origin) @ gaussian
        return frozen(out)

    projected, hints_fit = project(X), class_count(problem) <= problem.k

    def quick_cost(centres: ndarray) -> float:
        labels = nearest(projected, project(centres))
        squared = own_distances(X, centres, labels)
        if hints_fit and gaussian is not None:
            hinted = own_distances(X, centres, np.where(hints >= 0, hints, labels))
            np.minimum(squared, hinted, out=squared)
        return float((squared * problem.weights).sum() if len(problem.weights) else squared.sum())

    best = int(np.argmin([quick_cost(centres) for centres in candidates]))
    result = problem.score(candidates[best], "estimating", alpha=float(grid[best]))
    return name_clusters(problem, result, rematch=False)
