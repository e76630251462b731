"""A control for `auto`: a published estimator, followed by the search of `auto`."""

from .. import kmeans
from ..hinted import ergun, fast_filtering, label_means, nguyen
from ..hinted.common import name_clusters
from ..problem import Problem
from ..result import Clustering
from .kmeans_long import search_from

_STARTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (label_means, ergun, nguyen, fast_filtering)
}


def fit(problem: Problem, start: str = "nguyen") -> Clustering:
    result = kmeans.fit_distinct_rows(problem)
    result = result or search_from(problem, _STARTS[start].fit(problem).centres)
    return name_clusters(problem, result, rematch=True)
