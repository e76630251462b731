"""Our method: several readings of the hints, which yield to a search only for a clear gain.

docs/hints.md explains what it guarantees, and why.
"""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from ...arrays import UNWEIGHTED, frozen
from .. import kmeans
from ..problem import Problem
from ..result import Clustering, History
from ..search import hasten, search
from . import label_means, nguyen, vote
from .common import agreement, class_count, name_clusters, to_centres

SWITCH_MARGIN = (
    0.005  # the share by which a solution must be cheaper to displace one nearer the hints
)
LEAST_AGREEMENT = 0.1  # below this κ, the cheapest solution wins outright
EFFORT = 5  # the default search has 1


def _robust_centres(problem: Problem) -> ndarray:
    """`nguyen`'s centres. It counts rows, so weights only decide which rows take part."""
    hints = problem.hints
    if len(problem.weights):
        hints = frozen(np.where(problem.weights > 0, hints, np.int32(-1)))
    return nguyen.fit(replace(problem, weights=UNWEIGHTED, hints=hints, history=History())).centres


def _outcomes(problem: Problem) -> tuple[list[Clustering], float]:
    """Local minima to choose from, and the cost of the cheapest estimate before any Lloyd step."""
    history, means = problem.history, label_means.centres(problem)
    state, outcomes = problem.lloyd(means), []

    def settle() -> None:
        state.settle()
        outcomes.append(state.result())
        history.note(outcomes[-1].cost, "reading the hints")

    def cheapest() -> Clustering:
        return min(outcomes, key=lambda outcome: outcome.cost)

    hinted = state.result()
    history.note(hinted.cost, "reading the hints")
    state.move_to(to_centres(problem, vote.estimate(problem, means, hinted.labels)))
    hasten(state, 300, hinted.cost)
    settle()
    state.move_to(means)
    settle()
    estimated = hinted.cost
    if isinstance(problem.X, ndarray):  # the tightest window of a sparse column holds only zeros
        robust = problem.score(_robust_centres(problem), "reading the hints")
        estimated = min(estimated, robust.cost)
        if robust.cost < cheapest().cost:
            state.move_to(robust.centres)
            settle()
    state.move_to(cheapest().centres)
    search(state, problem.rng, history, effort=EFFORT)
    settle()
    return outcomes, estimated


def fit(problem: Problem) -> Clustering:
    if class_count(problem) == 0:
        return name_clusters(problem, kmeans.fit(problem), rematch=False)
    if exact := kmeans.fit_distinct_rows(problem):
        return name_clusters(problem, exact, rematch=True)
    outcomes, estimated = _outcomes(problem)
    best, *others = sorted(outcomes, key=lambda outcome: outcome.cost)
    limit = min(best.cost * (1 + SWITCH_MARGIN), estimated)
    if rivals := [outcome for outcome in others if outcome.cost <= limit]:
        agreements = [agreement(problem, outcome.labels) for outcome in (best, *rivals)]
        if max(agreements) >= LEAST_AGREEMENT:
            best = (best, *rivals)[np.argmax(agreements)]
    return name_clusters(problem, best, rematch=True)
