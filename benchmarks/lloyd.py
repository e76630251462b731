"""Lloyd to convergence, from one start, on all rows: the public `fit` against each peer's."""

import platform
import warnings
from functools import partial

import faiss
import numpy as np
import sklearn.cluster

from kmeanslab import KMeans

from . import shapes
from .older_peers import is_available, time_peer
from .timing import best_time, chosen, cost, duration, geometric_mean, header, row

SAME_ANSWER = 1e-3  # a peer whose cost is higher than ours by more than this share doesn't count


def _sklearn(X, start, iterations, algorithm):
    settings = {"n_init": 1, "tol": 0, "max_iter": iterations, "algorithm": algorithm}
    return sklearn.cluster.KMeans(len(start), init=start, **settings).fit(X).cluster_centers_


def _faiss(X, start, iterations):
    model = faiss.Kmeans(
        X.shape[1],
        len(start),
        niter=iterations,
        max_points_per_centroid=len(X),
        min_points_per_centroid=1,
    )
    model.train(X, init_centroids=start.astype(np.float32))
    return model.centroids


def _timed(peer, **settings):
    return lambda *arguments: best_time(partial(peer, *arguments, **settings))


PEERS = {
    "scikit-learn": _timed(_sklearn, algorithm="lloyd"),
    "its Elkan": _timed(_sklearn, algorithm="elkan"),
    "faiss": _timed(_faiss),
}


def compare(title, names):
    columns = "iterations", "ours", *PEERS, "over the fastest"
    header(title, "data", "rows × columns, k", *columns)
    ratios = []
    for name, X, k in shapes.each(names):
        start = shapes.random_start(X, k)
        KMeans(3).fit(X[:5000])  # compile
        ours, model = best_time(partial(KMeans(k, init=start, split_merge=False).fit, X))
        our_cost, cells, rivals = cost(X, model.cluster_centers_), [], []
        for peer in PEERS.values():
            seconds, centres = peer(X, start, model.n_iter_)
            excess = cost(X, centres) / our_cost - 1
            cells.append(
                f"{seconds / ours:.1f}×"
                + f" (cost {excess:+.1%})" * bool(abs(excess) > SAME_ANSWER)
            )
            rivals += [seconds] * bool(excess <= SAME_ANSWER)
        ratios.append(min(rivals, default=np.nan) / ours)
        cells.append(f"**{ratios[-1]:.1f}×**")
        row(name, shapes.size(X, k), model.n_iter_, duration(ours), *cells)
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")


def main():
    warnings.simplefilter("ignore")
    if platform.machine() == "x86_64" and is_available("scikit-learn-intelex"):
        PEERS["Intel's"] = partial(time_peer, "scikit-learn-intelex")
    groups = {
        "Lloyd": shapes.SHAPES,
        "On other shapes": shapes.OTHER_SHAPES,
        "On real embeddings": shapes.EMBEDDINGS,
    }
    names = chosen(name for group in groups.values() for name in group)
    for title, group in groups.items():
        if wanted := [name for name in names if name in group]:
            compare(title, wanted)
