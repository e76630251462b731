"""The predictor alone: the mean of the rows under each hint."""

from numpy import ndarray

from ..assign import label_means
from ..problem import Problem
from ..result import Clustering
from .common import class_count, name_clusters, to_centres


def centres(problem: Problem) -> ndarray:
    count = max(class_count(problem), 1)
    return to_centres(problem, label_means(problem.X, problem.hints, count, problem.weights)[0])


def fit(problem: Problem) -> Clustering:
    return name_clusters(problem, problem.score(centres(problem), "estimating"), rematch=False)
