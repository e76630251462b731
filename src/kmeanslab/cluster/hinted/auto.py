"""Our method: the best of several readings of the hints, left only for a clear gain."""

from dataclasses import replace

from ...arrays import UNWEIGHTED
from .. import kmeans
from ..lloyd import Lloyd
from ..problem import Problem
from ..result import Clustering
from . import label_means, nguyen, vote
from .common import class_count, name_clusters, to_centres

LOYALTY = 0.005  # the share by which a solution must be cheaper to displace the hinted one


def fit(problem: Problem) -> Clustering:
    if class_count(problem) == 0:
        return name_clusters(problem, kmeans.fit(problem), rematch=False)
    if cover := kmeans.exact_cover(problem):
        return name_clusters(problem, cover, rematch=True)
    X, weights = problem.X, problem.weights
    start = label_means.centres(problem)
    state = Lloyd(X, start, weights)
    voted = to_centres(problem, vote.estimate(problem, start, state.labels))
    robust = nguyen.fit(replace(problem, weights=UNWEIGHTED)).centres
    best = None
    for centres in (voted, start, robust):
        state.move_to(centres)
        state.settle()
        result = state.result()
        problem.history.note(result.cost, "reading the hints")
        if best is None or result.cost < best.cost:
            best = result
    state.move_to(best.centres)
    kmeans.improve(problem, state)
    state.settle()
    searched = state.result()
    if searched.cost < best.cost / (1 + LOYALTY):
        best = searched
    return name_clusters(problem, best, rematch=True)
