"""Plain k-means++ seeding and nothing more: paper B's yardstick."""

from ..problem import Problem
from ..result import Clustering
from ..seeding import seed


def fit(problem: Problem) -> Clustering:
    centres = seed(problem.X, problem.k, "plain", problem.rng, problem.weights)
    return problem.score(problem.allowed(centres), "seeding")
