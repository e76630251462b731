"""Limits on size: our default fit against one start of k-means-constrained."""

from functools import partial

import numpy as np

from kmeanslab import KMeans

from . import shapes
from .older_peers import is_available, time_peer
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
PEER = "k-means-constrained"
LIMITS = {"equal": (1, 1), "loose": (0.7, 1.3)}  # times the mean size


def _cost(X, labels):
    return sum(((X[labels == j] - X[labels == j].mean(axis=0)) ** 2).sum() for j in set(labels))


def main():
    has_peer = is_available(PEER)
    columns = "limits", "ours", *([PEER, "its cost"] if has_peer else [])
    header("Limits on size", "data", "rows × columns, k", *columns)
    ratios = []
    for name in chosen(SHAPES):
        load, k = SHAPES[name]
        X = load().astype(np.float64)
        KMeans(k, max_size=1 / k).fit(X[: 40 * k])  # compile
        for limits, (low, high) in LIMITS.items():
            least, most = int(low * len(X) / k), int(np.ceil(high * len(X) / k))
            model = KMeans(k, min_size=least, max_size=most, random_state=0)
            ours, labels = best_time(partial(model.fit_predict, X))
            cells = [name, f"{len(X):,} × {X.shape[1]}, {k}", limits, duration(ours)]
            if has_peer:
                theirs, their_labels = time_peer(PEER, X, k, least, most)
                ratios.append(theirs / ours)
                excess = _cost(X, their_labels) / _cost(X, labels) - 1
                cells += f"**{ratios[-1]:.1f}×**", f"{excess:+.3%}"
            row(*cells)
    if has_peer:
        print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")
