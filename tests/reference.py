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


def unit(X):
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def spherical_lloyd(X, centres):
    """The labels and centres, or None if a cluster empties."""
    X, labels = unit(X.astype(np.float64)), None
    while True:
        labels, before = (X @ unit(centres).T).argmax(axis=1), labels
        if len(np.unique(labels)) < len(centres):
            return None
        if np.array_equal(labels, before):
            return labels, unit(centres)
        centres = np.array([X[labels == j].sum(axis=0) for j in range(len(centres))])


def least_cost_within(costs, least, most):
    """The optimum of the transportation problem, by linear programming."""
    from scipy import optimize, sparse

    n, k = costs.shape
    once, sizes = sparse.kron(sparse.eye(n), np.ones(k)), sparse.kron(np.ones(n), sparse.eye(k))
    rules = optimize.LinearConstraint(once, 1, 1), optimize.LinearConstraint(sizes, least, most)
    return optimize.milp(costs.ravel(), constraints=rules).fun


def documents(seed, n, d, k, words=12):
    """Sparse word counts on k topics, with a weight for each word, and each row's topic."""
    from scipy.sparse import csr_array

    rng = np.random.default_rng(seed)
    topics = np.arange(n) % k
    own = rng.integers(max(d // k, 1), size=(n, words)) + (topics * (d // k))[:, None]
    columns = np.where(rng.random((n, words)) < 0.7, own, rng.integers(d, size=(n, words))).ravel()
    values = rng.uniform(0.5, 1.5, d)[columns]
    return csr_array((values, (np.repeat(np.arange(n), words), columns)), shape=(n, d)), topics
