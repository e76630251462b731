"""Let neighbours vote. Wrong hints are scattered, while right ones lie together."""

import numpy as np
from numpy import ndarray

from ..assign import cluster_totals, nearest, own_distances
from ..problem import Problem
from ..rows import take_points
from ..seeding import draw_by_weight
from .common import vote_table

ROUNDS = 3
CELLS_PER_ROUND = 2  # times k


def estimate(problem: Problem, start: ndarray, labels: ndarray) -> ndarray:
    """Each class's mean after the vote; NaN for a class that wins no cell.

    The cells begin as the clusters of `start`. Each round adds many more by D² sampling, so that
    even a few far rows get a cell of their own, and noise from large classes can't outvote them.
    """
    X, weights = problem.X, problem.weights
    cells, squared, count = labels.copy(), own_distances(X, start, labels), len(start)
    for _ in range(ROUNDS):
        draws = problem.rng.random(CELLS_PER_ROUND * problem.k)
        rows = draw_by_weight(squared * weights if len(weights) else squared, draws)
        sites = take_points(X, rows)
        closest = nearest(X, sites)
        distances = own_distances(X, sites, closest)
        # New cells have the higher numbers. A masked copy would take several times as long.
        np.maximum(cells, (closest + count) * (distances < squared), out=cells)
        np.minimum(squared, distances, out=squared)
        count += len(sites)
    votes = vote_table(problem, cells, count)
    winners = np.where(votes.sum(axis=1) > 0, votes.argmax(axis=1), -1).astype(np.int32)
    totals = cluster_totals(X, winners[cells], votes.shape[1], weights)
    return totals[:, :-2] / np.where(totals[:, -1:] > 0, totals[:, -2:-1], np.nan)
