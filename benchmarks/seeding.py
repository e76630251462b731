"""Greedy k-means++ seeding and `predict`, against scikit-learn's."""

from functools import partial

import numpy as np
import sklearn.cluster

from kmeanslab import KMeans
from kmeanslab.arrays import as_rows
from kmeanslab.cluster.seeding import seed

from . import shapes
from .timing import best_time, chosen, header, row


def _our_seeding(X, k):
    return seed(as_rows(X), k, "k-means++", np.random.default_rng(0))


def _speed_up(ours, theirs):
    return f"{best_time(theirs, 0.3)[0] / best_time(ours, 0.3)[0]:.1f}×"


def main():
    header("Seeding and `predict`, over scikit-learn", "data", "k-means++", "`predict`", "one row")
    for name, X, k in shapes.each(chosen(shapes.SHAPES)):
        start = _our_seeding(X, k)
        ours = KMeans(k, init=start, max_iter=1, split_merge=False).fit(X)
        theirs = sklearn.cluster.KMeans(k, init=start, max_iter=1).fit(X)
        their_seeding = partial(sklearn.cluster.kmeans_plusplus, X, k, random_state=0)
        row(
            name,
            _speed_up(partial(_our_seeding, X, k), their_seeding),
            *(_speed_up(partial(ours.predict, R), partial(theirs.predict, R)) for R in (X, X[:1])),
        )
