"""The default `KMeans.fit` against scikit-learn's and breathing k-means, as means over seeds."""

import time
import warnings

import numpy as np
import sklearn.cluster
from bkmeans import BKMeans

from kmeanslab import KMeans

from . import shapes
from .timing import chosen, clock, cost, duration, geometric_mean, header, row

TUNED = "seeds", "digits", "oregon", "a3", "letters", "spambase", "phy", "pixels", "birch1"
UNTUNED = "penbased", "satimage", "texture", "painting", "no-structure", "cifar10"
UNTUNED += "million", "images-100", "sentences-1000"
MOST_FOR_BKMEANS = 1e8  # products in a scan. Beyond them it takes many minutes.


def _mean_time_and_cost(estimator, X, k, seeds):
    estimator(n_clusters=2).fit(X[:50])  # import what is imported late
    time.sleep(0.1)  # the last contestant's threads spin for a while
    began = clock()
    models = [estimator(n_clusters=k, random_state=seed).fit(X) for seed in range(seeds)]
    seconds = (clock() - began) / seeds
    return seconds, np.mean([cost(X, model.cluster_centers_) for model in models])


def compare(title, names):
    columns = "scikit-learn", "our cost over its", "`bkmeans`", "our cost over its"
    header(title, "data", "rows × columns, k", "seeds", "ours", *columns)
    ratios = []
    for name, X, k in shapes.each(names):
        work = X.size * (k + 20)
        seeds = 30 if work < 5e6 else 10 if work < 3e7 else 3 if work < 5e8 else 1
        KMeans(3).fit(X[:5000])  # compile
        ours, our_cost = _mean_time_and_cost(KMeans, X, k, seeds)
        theirs, their_cost = _mean_time_and_cost(sklearn.cluster.KMeans, X, k, seeds)
        ratios.append(theirs / ours)
        cells = [f"**{ratios[-1]:.1f}×**", f"{our_cost / their_cost - 1:+.2%}", "–", "–"]
        if work <= MOST_FOR_BKMEANS:
            theirs, their_cost = _mean_time_and_cost(BKMeans, X, k, seeds)
            cells[2:] = f"{theirs / ours:.0f}×", f"{our_cost / their_cost - 1:+.2%}"
        row(name, shapes.size(X, k), seeds, duration(ours), *cells)
    print(f"\nGeometric mean over scikit-learn: {geometric_mean(ratios):.1f}×.")


def main():
    warnings.simplefilter("ignore")
    names = chosen(TUNED + UNTUNED)
    for title, is_tuned in ("The default fit", True), ("On shapes that it was not tuned to", False):
        if wanted := [name for name in names if (name in TUNED) == is_tuned]:
            compare(title, wanted)
