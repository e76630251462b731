"""The cosine distance, 1 − cos, which is half the squared distance between unit vectors.

So spherical k-means is k-means on unit rows, with the centres kept at unit length. A row of zeros
has no direction. It has no say in the centres, costs nothing and goes to cluster 0.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from ..arrays import as_centres, as_weights, frozen
from .assign import all_distances, nearest, own_distances
from .rows import AnyRows, as_any_rows

_FAINT = 1e-280  # a smaller sum of squares may have lost digits
_BOOST = 2.0**600


def _squared_lengths(X: AnyRows) -> ndarray:
    return own_distances(X, np.zeros((1, X.shape[1])), np.zeros(len(X), np.int32))


def _scaled(X: AnyRows, factors: ndarray) -> AnyRows:
    if not isinstance(X, ndarray):
        return X.scaled(factors)
    out = np.empty(X.shape, np.float32 if X.dtype == np.float32 else np.float64)
    return frozen(np.multiply(X, factors[:, None], out=out))


def to_sphere(X: AnyRows) -> tuple[AnyRows, ndarray]:
    """Checked rows at unit length, and which of them are rows of zeros."""
    squares = _squared_lengths(X)
    if X.dtype == np.float64 and len(faint := np.flatnonzero(squares < _FAINT)):
        rows = X[faint]
        if rows.max() or rows.min():
            X = _scaled(X, np.where(squares < _FAINT, _BOOST, 1.0))
            squares = _squared_lengths(X)
    is_zero = squares == 0
    is_kept = is_zero | (np.abs(squares - 1) < (1e-6 if X.dtype == np.float32 else 1e-14))
    if X.dtype.kind != "f" or not is_kept.all():
        X = _scaled(X, 1 / np.sqrt(np.where(is_kept, 1.0, squares)))
    return X, is_zero


def unit_rows(X: Any) -> AnyRows:
    """Dense or sparse rows at length 1; rows of zeros stay so. Unit rows are not copied."""
    return to_sphere(as_any_rows(X))[0]


def directions(points: ndarray) -> ndarray:
    """Points as unit centres. For rows whose mean is 0, the first axis is as good as any."""
    points = as_centres(points)
    squares = np.einsum("ij,ij->i", points, points)
    if (is_faint := squares < _FAINT).any():
        points[is_faint] *= _BOOST
        points[~points.any(axis=1), 0] = 1
        squares = np.einsum("ij,ij->i", points, points)
    points /= np.sqrt(squares)[:, None]
    return points


def without_zero_rows(weights: ndarray, is_zero: ndarray) -> ndarray:
    """The weights, with none for rows of zeros."""
    if not is_zero.any():
        return weights
    return frozen(np.where(is_zero, 0.0, weights if len(weights) else 1.0))


def cosine_assign(X: Any, centres: ndarray, weights: Any = None) -> tuple[ndarray, float]:
    """Each row's nearest centre by angle, and the cost: the weighted sum of 1 − cos.

    The rows may be dense or sparse, and rows and centres may have any length.
    """
    X, is_zero = to_sphere(as_any_rows(X))
    centres, weights = directions(centres), as_weights(weights, len(X))
    labels = nearest(X, centres)
    costs = own_distances(X, centres, labels) / 2
    labels[is_zero] = costs[is_zero] = 0
    return labels, float((costs * weights if len(weights) else costs).sum())


def cosine_cost(X: Any, centres: ndarray, weights: Any = None) -> float:
    """The cost that `cosine_assign` gives."""
    return cosine_assign(X, centres, weights)[1]


def cosine_distances(X: Any, centres: ndarray) -> ndarray:
    """1 − cos, rows × centres. A row of zeros is at 1 from every centre."""
    X, is_zero = to_sphere(as_any_rows(X))
    distances = all_distances(X, directions(centres))
    distances /= 2
    distances[is_zero] = 1
    return distances
