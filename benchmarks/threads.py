"""How a fit's time falls with the number of threads, beside scikit-learn's on all of them."""

from functools import partial

import sklearn.cluster
from joblib import cpu_count

from kmeanslab import KMeans
from kmeanslab.kernels.threads import use_threads

from . import shapes
from .timing import best_time, chosen, duration, header, row

SHAPES = "letters", "pixels", "million", "many-centres", "embeddings"


def main():
    counts = [count for count in (1, 2, 4, 8, 16, 32, 64) if count <= cpu_count()]
    header("The default fit on threads", "data", "rows × columns, k", *counts, "scikit-learn")
    for name, X, k in shapes.each(chosen(SHAPES)):
        KMeans(3).fit(X[:5000])  # compile
        times = []
        for count in counts:
            with use_threads(count):
                times.append(best_time(partial(KMeans(k, random_state=0).fit, X))[0])
        times.append(best_time(partial(sklearn.cluster.KMeans(k, random_state=0).fit, X))[0])
        row(name, shapes.size(X, k), *map(duration, times))
