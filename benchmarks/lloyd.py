"""Lloyd to convergence, from one start, on all rows: the public `fit` against each peer's."""

import warnings
from functools import partial
from importlib.util import find_spec

import faiss
import numpy as np
import sklearn.cluster

from kmeanslab import KMeans

from . import shapes
from .timing import best_time, chosen, cost, duration, geometric_mean, header, row

SAME_ANSWER = 1e-3  # a peer whose cost is higher than ours by more than this share doesn't count


def _like_sklearn(estimator, X, start, iterations, **settings):
    model = estimator(len(start), init=start, n_init=1, tol=0, max_iter=iterations, **settings)
    return model.fit(X).cluster_centers_


def _intel(X, start, iterations):
    import sklearnex.cluster

    return _like_sklearn(sklearnex.cluster.KMeans, X, start, iterations)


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


PEERS = {
    "scikit-learn": partial(_like_sklearn, sklearn.cluster.KMeans),
    "its Elkan": partial(_like_sklearn, sklearn.cluster.KMeans, algorithm="elkan"),
    **({"Intel's": _intel} if find_spec("sklearnex") else {}),
    "faiss": _faiss,
}


def compare(title, names):
    columns = "iterations", "ours", *PEERS, "over the fastest"
    header(title, "data", "rows × columns, k", *columns)
    ratios = []
    for name, X, k in shapes.each(names):
        start = shapes.random_start(X, k)
        KMeans(2).fit(X[:50])  # compile
        ours, model = best_time(partial(KMeans(k, init=start, split_merge=False).fit, X))
        our_cost, cells, rivals = cost(X, model.cluster_centers_), [], []
        for peer in PEERS.values():
            seconds, centres = best_time(partial(peer, X, start, model.n_iter_))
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
    groups = {
        "Lloyd": shapes.SHAPES,
        "On other shapes": shapes.OTHER_SHAPES,
        "On real embeddings": shapes.EMBEDDINGS,
    }
    names = chosen(name for group in groups.values() for name in group)
    for title, group in groups.items():
        if wanted := [name for name in names if name in group]:
            compare(title, wanted)
