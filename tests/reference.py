"""The algorithms as their definitions state them, in plain NumPy."""

import numpy as np


def squared_distances(X, centres):
    X = X.astype(np.float64)
    return np.stack([((X - centre) ** 2).sum(axis=1) for centre in centres], axis=1)


def cost(X, centres, weights=1):
    return (squared_distances(X, centres).min(axis=1) * weights).sum()


def lloyd(X, centres, max_iter=300):
    """The labels and centres, or None if a cluster empties: the definition stops there."""
    X, labels = X.astype(np.float64), squared_distances(X, centres).argmin(axis=1)
    for _ in range(max_iter):
        if len(np.unique(labels)) < len(centres):
            return None
        centres = np.array([X[labels == j].mean(axis=0) for j in range(len(centres))])
        labels, before = squared_distances(X, centres).argmin(axis=1), labels
        if (labels == before).all():
            break
    return labels, centres


def soft_step(X, centres, beta, metric="sqeuclidean"):
    """The responsibilities, and the means under them."""
    distances = squared_distances(X, centres) ** (1 if metric == "sqeuclidean" else 0.5)
    shares = np.exp(-beta * (distances - distances.min(axis=1, keepdims=True)))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares, shares.T @ X / shares.sum(axis=0)[:, None]


def tightest_window_mean(values, alpha):
    size = max(1, int((1 - alpha) * len(values) + 1e-9))
    windows = np.lib.stride_tricks.sliding_window_view(np.sort(values), size)
    return windows[windows.var(axis=1).argmin()].mean()


def shortest_interval_mean(guides, values, alpha):
    size = max(1, int((1 - 5 * alpha) * len(guides) + 1e-9))
    windows = np.lib.stride_tricks.sliding_window_view(np.sort(guides), size)
    window = windows[np.ptp(windows, axis=1).argmin()]
    inside = values[(values >= window[0]) & (values <= window[-1])]
    return inside.mean() if len(inside) else window.mean()


def blobs(seed, n, d, k, spread=4.0):
    """Rows around k random centres, and the centre of each."""
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % k
    return rng.normal(0, spread, (k, d))[classes] + rng.normal(size=(n, d)), classes
