"""The mean of a random q% of the rows under each hint, for the best of several q."""

import numpy as np

from ..assign import leading_means
from ..problem import Problem
from ..result import Clustering
from .common import cheapest, class_rows, shares_of

PERCENTAGES = np.linspace(1, 50, 8)


def fit(problem: Problem) -> Clustering:
    classes = class_rows(problem)
    estimates = np.full((len(PERCENTAGES), max(len(classes), 1), problem.X.shape[1]), np.nan)
    for hint, rows in enumerate(classes):
        if len(rows):
            sizes = shares_of(len(rows), PERCENTAGES / 100)
            estimates[:, hint] = leading_means(problem.X, problem.rng.permutation(rows), sizes)
    return cheapest(problem, estimates, "percentage", PERCENTAGES)
