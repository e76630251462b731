"""A control for `auto`: k-means without hints, searching as long as `auto` does."""

from .. import kmeans
from ..hinted.auto import EFFORT
from ..problem import Problem
from ..result import Clustering
from ..search import search


def fit(problem: Problem) -> Clustering:
    return kmeans.fit_distinct_rows(problem) or search_from(problem, "k-means++")


def search_from(problem: Problem, init: object) -> Clustering:
    state = problem.lloyd(kmeans.start_centres(problem, init))
    state.run()
    search(state, problem.rng, problem.history, effort=EFFORT)
    state.settle()
    return state.result()
