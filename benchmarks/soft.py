"""Soft k-means against a vectorised NumPy version: one start, one β, 30 iterations, in float64."""

import warnings
from functools import partial

import numpy as np

from kmeanslab import SoftKMeans

from . import shapes
from .timing import best_time, chosen, duration, header, row

ITERATIONS = 30


def with_numpy(X, centres, beta, iterations):
    X = X.astype(np.float64, copy=False)
    for step in range(iterations + 1):
        shares = X @ (2 * beta * centres.T)  # a row's own norm cancels in the softmax
        shares -= beta * (centres**2).sum(axis=1)
        if step == iterations:
            return centres, shares.argmax(axis=1)
        shares -= shares.max(axis=1, keepdims=True)
        np.exp(shares, out=shares)
        shares /= shares.sum(axis=1, keepdims=True)
        centres = shares.T @ X / shares.sum(axis=0)[:, None]


def main():
    warnings.simplefilter("ignore")
    header("Soft k-means", "data", "columns", "ours", "over NumPy", "centres differ by")
    names = ["seeds", "oregon", "pixels", "birch1", "middling", "phy", "cifar10"]
    for name, X, k in shapes.each(chosen(names)):
        start, variance = shapes.random_start(X, k).astype(np.float64), X.var(axis=0).sum()
        beta = float(k / variance)
        settings = {"beta": beta, "tol": 0, "max_iter": ITERATIONS, "split_merge": False}
        model = SoftKMeans(k, init=start, **settings).fit(X)
        ours, _ = best_time(partial(model.fit, X))
        theirs, (centres, _) = best_time(partial(with_numpy, X, start, beta, model.n_iter_))
        gap = np.abs(model.cluster_centers_ - centres).max() / np.sqrt(variance)
        row(name, X.shape[1], duration(ours), f"**{theirs / ours:.1f}×**", f"{gap:.0e}")
