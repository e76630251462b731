"""How far two labellings of the same rows agree.

Labels are integer codes. A row with a negative code on either side is unknown, and is left out.
"""

import numpy as np


def confusion(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The number of rows for each pair of codes: `first` down, `second` across."""
    known = (first >= 0) & (second >= 0)
    height, width = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
    pairs = first[known].astype(np.int64) * width + second[known].astype(np.int64)
    return np.bincount(pairs, minlength=height * width).reshape(height, width)


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index: 1 for equal partitions, about 0 for unrelated ones."""
    counts = confusion(first, second)
    if not counts.any():
        return float("nan")
    together, in_first, in_second, total = (
        int(np.sum(sizes * (sizes - 1) // 2))
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    if together == in_first == in_second:
        return 1.0
    by_chance = in_first * in_second / total
    return (together - by_chance) / ((in_first + in_second) / 2 - by_chance)


def normalised_mutual_information(first: np.ndarray, second: np.ndarray) -> float:
    """The mutual information over the mean of the two entropies, from 0 to 1."""
    counts = confusion(first, second)
    if not counts.any():
        return float("nan")
    separate = _entropy(counts.sum(axis=1)) + _entropy(counts.sum(axis=0))
    if separate == 0:
        return 1.0
    return float(np.clip(2 * (separate - _entropy(counts)) / separate, 0, 1))


def renumbered(labels: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`labels`, with the numbers that agree best with another labelling."""
    counts = confusion(labels, like)
    square = np.pad(counts, [(0, max(counts.shape) - size) for size in counts.shape])
    return _best_matching(square)[1][labels]


def accuracy(truth: np.ndarray, labels: np.ndarray, classes: np.ndarray | None = None) -> float:
    """The share of rows in their true class. A row that is left as noise is wrong.

    `classes` has the class that each cluster is named after, or -1. The clusters without one are
    matched, one to one and as well as can be, to the classes that name none.
    """
    counts = confusion(labels, truth)
    classes = np.full(len(counts), -1) if classes is None else classes[: len(counts)]
    named = np.flatnonzero((classes >= 0) & (classes < counts.shape[1]))
    rest = np.delete(counts[classes < 0], classes[named], axis=1)
    right = counts[named, classes[named]].sum() + rest[_best_matching(rest)].sum()
    return float(right / np.count_nonzero(truth >= 0))


def _best_matching(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.optimize import linear_sum_assignment  # slow to import, and fits don't need it

    return linear_sum_assignment(counts, maximize=True)


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-np.sum(shares * np.log(shares)))
