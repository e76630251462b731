"""One column: our default fit against kmeans1d. Both should reach the exact optimum."""

from functools import partial

import kmeans1d
import numpy as np

from kmeanslab import KMeans

from .timing import best_time, chosen, cost, duration, geometric_mean, header, row

SHAPES = {  # a draw of n values, n and k
    "small": (lambda rng, n: rng.normal(size=n), 1_000, 5),
    "skewed": (lambda rng, n: rng.lognormal(size=n), 500_000, 8),
    "many-clusters": (lambda rng, n: rng.pareto(3, n), 100_000, 64),
    "whole-numbers": (lambda rng, n: rng.lognormal(5, 1, n).round(), 500_000, 8),
}


def main():
    header("One column", "data", "rows, k", "ours", "kmeans1d", "its cost over ours")
    KMeans(2).fit(np.arange(9.0)[:, None])  # compile
    ratios = []
    for name in chosen(SHAPES):
        draw, n, k = SHAPES[name]
        values = draw(np.random.default_rng(0), n)
        X = values[:, None]
        ours, model = best_time(partial(KMeans(k).fit, X))
        theirs, peer = best_time(partial(kmeans1d.cluster, values.tolist(), k))
        ratios.append(theirs / ours)
        excess = cost(X, np.array(peer.centroids)[:, None]) / cost(X, model.cluster_centers_) - 1
        row(name, f"{n:,}, {k}", duration(ours), f"**{ratios[-1]:.1f}×**", f"{excess:+.0e}")
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")
