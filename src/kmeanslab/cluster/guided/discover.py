"""New clusters, for the rows that fit no class."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ...arrays import as_rows, as_weights
from ..assign import label_means, nearest, row_costs
from ..seeding import complete
from .space import Space
from .spread import one_hot

SMOOTHING = 12  # steps of the walk
STARTS = 30
MOST_STEPS = 30
APART = 0.03  # the chance of a step out of a group that has a gap all round


def _smooth(walk: csr_array, values: ndarray, steps: int) -> ndarray:
    for _ in range(steps):
        values = (values + walk @ values) / 2
    return values


def _held_kmeans(
    points: ndarray, weights: ndarray, held: ndarray, start: ndarray, rng: np.random.Generator
) -> ndarray:
    """The cheapest of several k-means fits that keep the `held` labels. NaN centres are drawn."""
    k, is_new = len(start), np.isnan(start[:, 0])
    free = as_weights(weights * (held < 0), len(points))
    fits = []
    for _ in range(STARTS):
        centres, labels = start.copy(), held
        centres[is_new] = complete(points, start[~is_new], k, rng, free)[(~is_new).sum() :]
        for _ in range(MOST_STEPS):
            before, labels = labels, np.where(held < 0, nearest(points, centres), held)
            if np.array_equal(before, labels):
                break
            means, mass = label_means(points, labels, k, weights)
            centres[mass > 0] = means[mass > 0]
        fits.append((row_costs(points, centres, labels, weights).sum(), labels))
    return min(fits, key=lambda fit: fit[0])[1]


def discover(
    space: Space, walk: csr_array, hints: ndarray, is_new: ndarray, rng: np.random.Generator
) -> ndarray:
    """The new cluster of each row that fits no class, and -1 for the others.

    A row fits a class if that class's hints lead among its neighbours by at least half as much as
    is usual for the class. So both a lack of hints and a jumble of them mark a new group.
    """
    k, weights = len(is_new), as_weights(space.weights, len(hints))
    support = _smooth(walk, one_hot(hints, k), SMOOTHING)
    leader, (second, first) = support.argmax(axis=1), np.sort(support)[:, -2:].T
    usual = np.full(k, np.inf)
    for hint in np.unique(hints[(hints == leader)]):
        usual[hint] = np.quantile((first - second)[(hints == hint) & (leader == hint)], 0.75)
    held = np.where(first - second >= usual[leader] / 2, leader, -1)
    is_unheld = (hints >= 0) & (np.bincount(held + 1, minlength=k + 1)[1:] == 0)[hints]
    held[is_unheld] = hints[is_unheld]
    points = as_rows(_smooth(walk, space.plain, SMOOTHING))
    start = label_means(points, held, k, weights)[0]

    found = np.full(len(hints), -1)
    if (held < 0).any():
        labels = _held_kmeans(points, weights, held, start, rng)
        found = np.where(is_new[labels], labels, -1)
        # Rows on the border between two classes are a jumble too, but they form no group.
        hinted = np.bincount(labels, weights * (hints >= 0), k) / (weights @ (hints >= 0))
        size = np.bincount(labels, weights, k) / weights.sum()
        found[((hinted > size / 2) & (_leaks(walk, labels, k) > 5 * APART))[labels]] = -1
    if (is_left := is_new & (np.bincount(found + 1, minlength=k + 1)[1:] == 0)).any():
        # Every other row fits a class, so only a group that lies apart from its class can be new.
        held = np.where(found >= 0, found, held)
        start = label_means(points, held, k, weights)[0]
        for label in np.flatnonzero(~is_new):  # from its most central row, not between its groups
            rows = points[held == label]
            start[label] = rows[((rows - np.median(rows, axis=0)) ** 2).sum(axis=1).argmin()]
        if (found < 0).any():
            labels = _held_kmeans(points, weights, found, start, rng)
            is_apart = is_left & (_leaks(walk, labels, k) < APART)
            found = np.where(is_apart[labels], labels, found)
    return found


def _leaks(walk: csr_array, labels: ndarray, k: int) -> ndarray:
    """For each label, the chance that a step from one of its rows leads to another label."""
    staying = (walk @ one_hot(labels, k))[np.arange(len(labels)), labels]
    return 1 - np.bincount(labels, staying, k) / np.bincount(labels, minlength=k).clip(1)
