"""The rows that a fit learns from: distinct, bounded in number, and in an order of their own.

A copy of a row would vouch for its hint, so copies become one row with their total weight. That
also makes a weight act as repeated rows, and leaves the rows' order no say.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ...arrays import row_chunks
from ..problem import Problem
from .loops import hash_rows

MOST_ROWS = 16_000
MOST_VALUES = 1 << 26
LEAST_PER_HINT = 20  # however rare the hint
DISPUTED = (
    0.2  # the share of rows with an equal row under another hint that shows separate readings
)


@dataclass
class Sample:
    rows: ndarray  # their numbers in X
    weights: ndarray  # with a mean of 1
    places: ndarray  # for each row of X, where it or a copy is in the sample, or -1


def _hashes(X: ndarray) -> ndarray:
    hashes = np.empty(len(X), np.uint64)
    for rows in row_chunks(X):
        values = np.add(X[rows], 0.0, dtype=np.float64)  # adding 0 turns -0 into 0
        hash_rows(values.view(np.uint64), hashes[rows])
    return hashes


def _chances(hints: ndarray, size: int) -> ndarray:
    """Each row's chance to be drawn. Scarce hints are all kept."""
    counts = np.bincount(hints + 1)
    hinted = np.maximum(
        size / 2 / max(int(counts[1:].sum()), 1), LEAST_PER_HINT / counts[hints + 1]
    )
    return np.clip(hinted * (hints >= 0), size / len(hints), None).clip(max=1)


def draw_sample(problem: Problem) -> Sample:
    X, hints, rng = problem.X, np.maximum(problem.hints, -1), problem.rng
    hashes = _hashes(X)
    _, rows, copies = np.unique(
        hashes + (hints + 1).astype(np.uint64), return_index=True, return_inverse=True
    )
    weights = np.bincount(copies, problem.weights if len(problem.weights) else None).astype(float)
    chosen = np.flatnonzero(weights)
    size = min(MOST_ROWS, max(MOST_VALUES // X.shape[1], 2000))
    hinted = chosen[hints[rows[chosen]] >= 0]
    _, site, readings = np.unique(hashes[rows[hinted]], return_inverse=True, return_counts=True)
    if weights[hinted] @ (readings[site] > 1) > DISPUTED * weights[hinted].sum():
        # Equal rows were labelled one by one, as in a table of categories: each is a witness.
        shares = weights[chosen] / weights[chosen].min()
        repeats = np.ceil(shares * min(1, size / shares.sum()) - 1e-9).astype(np.int64).clip(1)
        weights[chosen] /= repeats
        chosen = rng.permutation(np.repeat(chosen, repeats))
    chosen = np.resize(chosen, max(len(chosen), 2))  # every row needs a neighbour
    weights = weights[chosen]
    if len(chosen) > size:
        chances = _chances(hints[rows[chosen]], size)
        drawn = rng.random(len(chosen)) < chances
        chosen, weights = chosen[drawn], (weights / chances)[drawn]
    places = np.full(len(rows), -1, np.int32)
    places[chosen] = np.arange(len(chosen))
    return Sample(rows[chosen], weights / weights.mean(), places[copies])
