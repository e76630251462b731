"""Sparse rows: Lloyd on TF-IDF from one start, and the memory of a large fit."""

import tracemalloc
import warnings
from functools import partial

import numpy as np
import sklearn.cluster
from scipy.sparse import csr_array

from kmeanslab import KMeans

from .older_peers import is_available, time_peer
from .texts import TEXTS, tfidf
from .timing import best_time, chosen, duration, geometric_mean, header, row

KS = 20, 100, 500
MOST_ITERATIONS = 10  # for all sides; the peers need minutes to converge on the largest shape


def _sklearn(X, start, iterations):
    settings = {"n_init": 1, "tol": 0, "max_iter": iterations}
    model = sklearn.cluster.KMeans(len(start), init=start, **settings)
    return best_time(partial(model.fit, X))


def lloyd(names):
    # Both peers also offer Elkan's algorithm, which was the slower one on the short texts.
    peers = {"scikit-learn": _sklearn}
    if is_available("sparsekmeans"):
        peers["sparsekmeans"] = partial(time_peer, "sparsekmeans")
    columns = "iterations", "ours", *peers, "over the fastest", "labels of the dense fit"
    header("Sparse Lloyd", "data", "rows × columns, k", *columns)
    ratios = []
    for name in names:
        X = tfidf(name)
        KMeans(2).fit(X[:50])  # compile
        for k in KS:
            start = X[np.random.default_rng(0).permutation(X.shape[0])[:k]].toarray()
            fit = KMeans(k, init=start, max_iter=MOST_ITERATIONS).fit
            ours, model = best_time(partial(fit, X))
            labels, count = model.labels_, model.n_iter_
            times = [peer(X, start, count)[0] for peer in peers.values()]
            ratios.append(min(times) / ours)
            same = "too large"
            if X.shape[0] * X.shape[1] < 1e8:
                same = f"{(fit(X.toarray()).labels_ == labels).mean():.2%}"
            cells = [f"{seconds / ours:.1f}×" for seconds in times]
            size = f"{X.shape[0]:,} × {X.shape[1]:,}, {k}"
            row(name, size, count, duration(ours), *cells, f"**{ratios[-1]:.1f}×**", same)
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")


def million(n=1_000_000, d=100_000, stored=50, k=100):
    """Each row has one value in each of 50 bands of columns; half are its topic's words."""
    rng, band = np.random.default_rng(0), d // stored
    columns = rng.integers(band, size=(n, stored), dtype=np.int32)
    topics = rng.integers(k, size=(n, 1), dtype=np.int32)
    columns[:, ::2] = columns[:, ::2] % (band // k) + topics * (band // k)
    columns += np.arange(stored, dtype=np.int32) * band
    starts = np.arange(n + 1, dtype=np.int32) * stored
    X = csr_array((rng.uniform(0.5, 1.5, n * stored), columns.ravel(), starts), shape=(n, d))
    header("A million rows × 100,000 columns, k = 100", "metric", "default fit", "beyond the input")
    model = KMeans(k, metric="cosine", random_state=0)  # it needs the most: a copy of the values
    model.fit(X[:200, :5000])  # compile
    tracemalloc.start()
    seconds, _ = best_time(partial(model.fit, X))
    row(model.metric, duration(seconds), f"{tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB")
    tracemalloc.stop()


def main():
    warnings.simplefilter("ignore")
    names = chosen([*TEXTS, "million"])
    if texts := [name for name in names if name in TEXTS]:
        lloyd(texts)
    if "million" in names:
        million()
