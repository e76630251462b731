"""`ergun` and `nguyen` over their α grids, against vectorised NumPy run once for each α."""

from functools import partial

import numpy as np

from kmeanslab import KMeans, LearningAugmentedKMeans
from kmeanslab.hints.corruption import corrupt

from . import shapes
from .timing import best_time, chosen, duration, header, row


def _nguyen(rows, alpha, rng):
    size = max(1, int((1 - alpha) * len(rows) + 1e-9))
    values = np.sort(rows, axis=0).astype(np.float64)
    median = values[len(rows) // 2].copy()
    values = np.vstack([np.zeros_like(median), values - median])
    sums, squares = (np.cumsum(v, axis=0) for v in (values, values**2))
    inside = sums[size:] - sums[:-size]
    best = (squares[size:] - squares[:-size] - inside**2 / size).argmin(axis=0)
    return median + inside[best, np.arange(len(median))] / size


def _ergun(rows, alpha, rng):
    if len(rows) <= 10:
        return rows.mean(axis=0)
    guides, values = np.split(rng.permutation(rows), [len(rows) // 2])
    guides, columns = np.sort(guides, axis=0), np.arange(rows.shape[1])
    size = max(1, int((1 - 5 * alpha) * len(guides) + 1e-9))
    first = (guides[size - 1 :] - guides[: len(guides) - size + 1]).argmin(axis=0)
    low, high = guides[first, columns], guides[first + size - 1, columns]
    inside = (values >= low) & (values <= high)
    counts = inside.sum(axis=0)
    return np.where(counts, (values * inside).sum(axis=0, dtype=float) / counts.clip(1), low)


def with_numpy(estimate, highest, X, hints):
    """The least cost over the grid."""
    costs = []
    for alpha in np.linspace(0.01, highest, 15):
        rng = np.random.default_rng(0)  # the same random halves as ours
        centres = np.array([estimate(X[hints == h], alpha, rng) for h in range(hints.max() + 1)])
        centres = centres.astype(X.dtype)
        scores = ((centres**2).sum(axis=1) - 2 * (X @ centres.T)).min(axis=1)
        costs.append(scores.sum(dtype=float) + np.einsum("ij,ij->i", X, X).sum(dtype=float))
    return min(costs)


def main():
    header("The α grids", "data", "method", "ours", "over NumPy", "our cost over its")
    for name, X, k in shapes.each(chosen(["oregon", "phy", "pixels", "birch1", "cifar10"])):
        labels = KMeans(k, split_merge=False, random_state=0).fit(X).labels_
        hints = corrupt(labels, 0.1, "uniform", np.random.default_rng(0), X)
        for method, estimate, highest in ("ergun", _ergun, 0.15), ("nguyen", _nguyen, 0.5):
            model = LearningAugmentedKMeans(method=method, random_state=0).fit(X, hints)
            ours, _ = best_time(partial(model.fit, X, hints), 0.5)
            theirs, their_cost = best_time(partial(with_numpy, estimate, highest, X, hints), 0.5)
            excess = f"{model.inertia_ / their_cost - 1:+.2%}"
            row(name, method, duration(ours), f"**{theirs / ours:.1f}×**", excess)
