"""Paper B's Table 1: Lloyd from the label means, until no label changes."""

from .. import kmeans
from ..problem import Problem
from ..result import Clustering
from . import label_means
from .common import name_clusters

MAX_ITER = 10_000  # only a guard: the paper sets no limit


def fit(problem: Problem) -> Clustering:
    result = kmeans.fit(problem, label_means.centres(problem), split_merge=False, max_iter=MAX_ITER)
    return name_clusters(problem, result, rematch=False)
