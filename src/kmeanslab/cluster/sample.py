"""A weighted sample whose cost stands in for that of all rows."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from ..arrays import frozen
from .assign import distinct_rows, label_means, row_costs
from .problem import Problem
from .result import History


def sampled(problem: Problem, size: int) -> Problem:
    """The problem on about `size` rows, or itself where that would save little.

    Half the draws go by weight, and half by cost around the mean, so that far rows are not missed
    (Bachem, Lucic and Krause's lightweight coreset).
    """
    X, weights, n = problem.X, problem.weights, len(problem.X)
    if n < 2 * size:
        return problem
    labels = np.zeros(n, np.int32)
    mean, mass = label_means(X, labels, 1, weights)
    chances = row_costs(X, mean, labels, weights)
    chances /= chances.sum() or 1.0
    chances += (weights if len(weights) else 1.0) / mass[0]
    running = np.cumsum(chances)
    step = running[-1] / size
    draws = (np.arange(size) + problem.rng.random(size)) * step
    rows, counts = np.unique(np.searchsorted(running, draws), return_counts=True)
    shares = counts * (step / chances[rows])
    shares = frozen(shares * weights[rows] if len(weights) else shares)
    part = frozen(X[rows]) if isinstance(X, ndarray) else X[rows]
    if len(distinct_rows(part, shares, problem.k + 1)) <= problem.k:
        return problem
    history = History(problem.history.unit)  # its costs are only estimates
    return replace(problem, X=part, weights=shares, seed=problem.rng, history=history)
