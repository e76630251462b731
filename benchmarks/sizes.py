"""Limits on size: our default fit against one start of k-means-constrained."""

from functools import partial

import numpy as np
from k_means_constrained import KMeansConstrained

from kmeanslab import KMeans

from . import shapes
from .timing import best_time, chosen, duration, geometric_mean, header, row


def _pixels(n):
    pixels = shapes.SHAPES["pixels"].load()
    return pixels[np.random.default_rng(0).permutation(len(pixels))[:n]]


SHAPES = {
    "phy": (lambda: shapes.SHAPES["phy"].load(), 10),
    "blobs": (lambda: shapes.blobs(10_000, 16, 30), 50),
    "pixels": (partial(_pixels, 30_000), 16),
    "many-pixels": (partial(_pixels, 100_000), 8),
}
LIMITS = {"equal": (1, 1), "loose": (0.7, 1.3)}  # times the mean size


def _cost(X, labels):
    return sum(((X[labels == j] - X[labels == j].mean(axis=0)) ** 2).sum() for j in set(labels))


def main():
    columns = "limits", "ours", "k-means-constrained", "its cost"
    header("Limits on size", "data", "rows × columns, k", *columns)
    ratios = []
    for name in chosen(SHAPES):
        load, k = SHAPES[name]
        X = load().astype(np.float64)
        KMeans(3, max_size=17).fit(X[:50])  # compile
        for limits, (low, high) in LIMITS.items():
            least, most = int(low * len(X) / k), int(np.ceil(high * len(X) / k))
            model = KMeans(k, min_size=least, max_size=most, random_state=0)
            peer = KMeansConstrained(k, size_min=least, size_max=most, n_init=1, random_state=0)
            ours, labels = best_time(partial(model.fit_predict, X))
            theirs, their_labels = best_time(partial(peer.fit_predict, X))
            ratios.append(theirs / ours)
            excess = _cost(X, their_labels) / _cost(X, labels) - 1
            size = f"{len(X):,} × {X.shape[1]}, {k}"
            row(name, size, limits, duration(ours), f"**{ratios[-1]:.1f}×**", f"{excess:+.3%}")
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")
