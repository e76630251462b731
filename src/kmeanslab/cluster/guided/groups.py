"""Telling a classifier's hints from people's, and moving its borders into the data's own gaps.

A classifier's mistakes follow the features, so to the likelihood they look right. But its classes
are parted exactly by planes, and these cut through groups of rows. True classes that planes can
part lie between the gaps already.
"""

import numpy as np
from numpy import ndarray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ...reduce.scaling import fit_scaling
from . import blend
from .space import Space
from .spread import one_hot, spread
from .trust import Labelling

ROWS_PER_WEIGHT = 2.5  # with fewer, planes can part any labels
MOST_WORK = 3e7  # rows × columns × classes
PLANES_MISS = 0.08  # at most, as a share of the hints' cut
CUT_LEFT = 0.7  # at most, as a share of the hints' cut
CLEAR_CUT = 0.15
HINT_ODDS = 1.0  # log-odds for a row's own hint


def _cut(walk: csr_array, labels: ndarray, weights: ndarray, k: int) -> float:
    """The chance that a step to a neighbour leads to another label."""
    staying = (walk @ one_hot(labels, k))[np.arange(len(labels)), labels]
    return 1 - float(np.average(staying, weights=weights))


def _are_ranges(X: ndarray, hints: ndarray) -> bool:
    """Whether the hints are ranges of one column: somebody's rule, and no classifier's guess."""
    parts = [X[hints == hint] for hint in np.unique(hints)]
    lows, highs = (np.sort([end(part, axis=0) for part in parts], 0) for end in (np.min, np.max))
    return bool((highs[:-1] < lows[1:]).all(axis=0).any())


def _planes_miss(X: ndarray, hints: ndarray, k: int) -> float:
    """The share of rows that logistic regression with a weak penalty can't fit."""
    rows = np.column_stack([fit_scaling(X, "standard").apply(X), np.ones(len(X))])
    targets, ridge = one_hot(hints, k).T, 1 / 30
    # The same problem in whitened coordinates takes far fewer steps.
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    penalties = ridge / (variances + 0.01)
    rows = rows @ (axes / np.sqrt(variances + 0.01))

    def loss(flat: ndarray) -> tuple[float, ndarray]:
        planes = flat.reshape(k, -1)
        chances = blend.softmax(planes @ rows.T)
        misfit = -np.log(chances[hints, np.arange(len(hints))] + 1e-300).sum()
        gradient = (chances - targets) @ rows + penalties * planes
        return misfit + (penalties * planes**2).sum() / 2, gradient.ravel()

    start = np.zeros(k * rows.shape[1])
    planes = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    return float(np.mean((planes.reshape(k, -1) @ rows.T).argmax(axis=0) != hints))


def follow_groups(
    X: ndarray, space: Space, walk: csr_array, hints: ndarray, k: int
) -> Labelling | None:
    """Labels that follow the gaps, if the hints are a linear classifier's and gaps are clear."""
    weights, known = space.weights, np.flatnonzero(hints >= 0)
    tested = known[: int(MOST_WORK / X.shape[1] / k)]
    if len(known) < 0.9 * len(hints) or len(tested) < ROWS_PER_WEIGHT * k * X.shape[1]:
        return None
    cut = _cut(walk[known][:, known], hints[known], weights[known], k)
    if cut < 0.01 or _are_ranges(X[known], hints[known]):
        return None
    if _planes_miss(X[tested], hints[tested], k) > PLANES_MISS * cut:
        return None
    moved = spread(space, walk, hints, HINT_ODDS * one_hot(hints, k).T)
    sizes = np.bincount(hints[known], weights[known], k)
    kept = np.bincount(hints[known], (weights * (moved.labels == hints))[known], k)
    # Emptying a class lowers the cut too, but finds no gap.
    if sizes[kept < sizes / 3].sum() > sizes.sum() / k / 2:
        return None
    return moved if _cut(walk, moved.labels, weights, k) <= min(CUT_LEFT * cut, CLEAR_CUT) else None
