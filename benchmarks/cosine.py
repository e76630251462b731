"""Spherical k-means: Lloyd on embeddings against faiss, and the default fit on text."""

from functools import partial

import faiss
import numpy as np
import sklearn.cluster
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

from kmeanslab import KMeans

from .embeddings import sentence_embeddings
from .shapes import random_start
from .texts import banking77, tfidf
from .timing import best_time, chosen, duration, geometric_mean, header, row


def _cost(X, centres):
    return (1 - (normalize(X.astype(float)) @ normalize(centres.astype(float)).T).max(axis=1)).sum()


def _faiss(X, start, iterations):
    sizes = {"max_points_per_centroid": len(X), "min_points_per_centroid": 1}
    model = faiss.Kmeans(X.shape[1], len(start), niter=iterations, spherical=True, **sizes)
    model.train(X, init_centroids=start)
    return model.centroids


def embeddings():
    X, ratios = normalize(sentence_embeddings()[:10_000]), []
    header("Cosine Lloyd", "rows × columns, k", "iterations", "ours", "faiss", "its cost")
    KMeans(2, metric="cosine").fit(X[:50])  # compile
    for k in 10, 30, 100, 300, 1000:
        start = random_start(X, k)
        ours, model = best_time(partial(KMeans(k, metric="cosine", init=start).fit, X))
        theirs, centres = best_time(partial(_faiss, X, start, model.n_iter_))
        ratios.append(theirs / ours)
        excess = _cost(X, centres) / _cost(X, model.cluster_centers_) - 1
        size = f"{len(X):,} × {X.shape[1]}, {k:,}"
        row(size, model.n_iter_, duration(ours), f"**{ratios[-1]:.1f}×**", f"{excess:+.4%}")
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×.")


def text():
    X, truth = tfidf("banking77"), banking77().category
    header("Banking77's TF-IDF, k = 77, ten seeds", "default fit", "mean NMI", "range", "time")
    models = {"ours, cosine": partial(KMeans, metric="cosine"), "ours, Euclidean": KMeans}
    for name, make in (models | {"scikit-learn": sklearn.cluster.KMeans}).items():
        runs = [
            best_time(partial(make(77, random_state=s).fit_predict, X), 1e-9) for s in range(10)
        ]
        scores = [normalized_mutual_info_score(truth, labels) for _, labels in runs]
        seconds = np.median([seconds for seconds, _ in runs])
        span = f"{min(scores):.3f} to {max(scores):.3f}"
        row(name, f"{np.mean(scores):.3f}", span, duration(seconds))


def main():
    parts = {"embeddings": embeddings, "text": text}
    for name in chosen(parts):
        parts[name]()
