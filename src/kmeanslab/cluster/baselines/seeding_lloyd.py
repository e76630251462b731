"""Classical k-means: plain k-means++ seeding, then Lloyd."""

from .. import kmeans
from ..problem import Problem
from ..result import Clustering


def fit(problem: Problem) -> Clustering:
    return kmeans.fit(problem, init="plain", split_merge=False)
