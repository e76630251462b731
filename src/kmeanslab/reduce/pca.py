"""Principal components. Rows are centred in float64 before any product, and never all copied."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..arrays import as_weights, frozen, row_chunks
from ..cluster.assign import label_means
from ..errors import InputError

NARROW = 8  # up to this width, matrix products waste their time on set-up
DIRECT = 512  # up to this width, the covariance is always the quickest way
RESIDUAL = (
    1e-4  # the iterative solver stops at this |Cv − λv| / λ, which leaves λ right to about 1e-8
)


@dataclass
class Axes:
    mean: ndarray
    components: ndarray  # one a row, by falling variance
    variances: ndarray  # divided by N − 1
    total_variance: float

    def project(self, X: ndarray) -> ndarray:
        """float32 for float32 rows, else float64."""
        dtype = np.float32 if X.dtype == np.float32 else np.float64
        out = np.empty((len(X), len(self.components)), dtype)
        for rows in row_chunks(X):
            out[rows] = (X[rows] - self.mean) @ self.components.T
        return out

    def restore(self, Z: ndarray) -> ndarray:
        return Z @ self.components + self.mean

    def errors(self, X: ndarray) -> ndarray:
        """Each row's squared distance from its reconstruction."""
        out = np.empty(len(X))
        for rows in row_chunks(X):
            centred = X[rows] - self.mean
            out[rows] = ((centred - centred @ self.components.T @ self.components) ** 2).sum(axis=1)
        return out


def _centred(X: ndarray, mean: ndarray, weights: ndarray) -> Iterator[ndarray]:
    for rows in row_chunks(X, max(1 << 17, 512 * X.shape[1])):
        chunk = X[rows] - mean
        if len(weights):
            chunk *= np.sqrt(weights[rows])[:, None]
        yield chunk


def _mean(X: ndarray, weights: ndarray) -> tuple[ndarray, float]:
    means, mass = label_means(X, np.zeros(len(X), np.int32), 1, weights)
    return means[0], float(mass[0])


def _scatter(X: ndarray, mean: ndarray, weights: ndarray) -> ndarray:
    scatter = np.zeros((X.shape[1],) * 2)
    for chunk in _centred(X, mean, weights):
        scatter += chunk.T @ chunk
    return scatter


def covariance(X: ndarray, weights: ndarray | None = None) -> tuple[ndarray, ndarray]:
    """The mean, and the covariance divided by N."""
    X, weights = frozen(X), as_weights(weights, len(X))
    mean, mass = _mean(X, weights)
    return mean, _scatter(X, mean, weights) / mass


def fit_pca(X: ndarray, n_components: int, weights: ndarray | None = None) -> Axes:
    X, weights = frozen(X), as_weights(weights, len(X))
    if not 0 <= n_components <= min(X.shape):
        raise InputError(f"n_components must lie from 0 to {min(X.shape)}, not {n_components}")
    mean, mass = _mean(X, weights)
    scatter = _scatter(X, mean, weights)
    values, vectors = np.linalg.eigh(scatter)
    values, components = values[::-1][:n_components].clip(0), vectors.T[::-1][:n_components]
    signs = np.sign(components[np.arange(n_components), np.abs(components).argmax(axis=1)])
    divisor = mass - 1 if mass > 1 else mass
    return Axes(mean, components * signs[:, None], values / divisor, np.trace(scatter) / divisor)
