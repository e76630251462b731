"""The default `KMeans.fit` against breathing k-means, as means over the same seeds."""

import time
import warnings

import numpy as np
from bkmeans import BKMeans

from kmeanslab import KMeans

from . import shapes
from .timing import chosen, cost, duration, header, row

SEEDS = {"seeds": 30, "oregon": 30, "a3": 30, "phy": 10, "pixels": 3, "birch1": 3, "cifar10": 3}


def _mean_time_and_cost(estimator, X, k, seeds):
    time.sleep(0.1)  # the last contestant's threads spin for a while
    began = time.perf_counter()
    models = [estimator(n_clusters=k, random_state=seed).fit(X) for seed in range(seeds)]
    seconds = (time.perf_counter() - began) / seeds
    return seconds, np.mean([cost(X, model.cluster_centers_) for model in models])


def main():
    warnings.simplefilter("ignore")
    header("The default fit", "data", "k", "seeds", "ours", "over `bkmeans`", "our cost over its")
    for name, X, k in shapes.each(chosen(SEEDS)):
        seeds = SEEDS.get(name, 3)
        for estimator in KMeans, BKMeans:  # compile, and import what is imported late
            estimator(n_clusters=2).fit(X[:50])
        ours, our_cost = _mean_time_and_cost(KMeans, X, k, seeds)
        theirs, their_cost = _mean_time_and_cost(BKMeans, X, k, seeds)
        excess = f"{our_cost / their_cost - 1:+.2%}"
        row(name, k, seeds, duration(ours), f"**{theirs / ours:.1f}×**", excess)
