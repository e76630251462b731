"""Put columns on a common scale, so that none decides the distances by its unit alone."""

from dataclasses import dataclass

import numpy as np

from kmeanslab.arrays import row_chunks
from kmeanslab.errors import InputError

METHODS = ("none", "standard", "minmax", "robust")


@dataclass(frozen=True)
class Scaling:
    """The map x -> (x - offset) / spread."""

    offset: np.ndarray
    spread: np.ndarray

    def apply(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Scaled rows, in `out` if given (a memory map, for data larger than memory)."""
        if out is None:
            if not self.offset.any() and (self.spread == 1).all():
                return X
            out = np.empty(X.shape, scaled_dtype(X))
        for rows in row_chunks(X):
            out[rows] = (X[rows] - self.offset) / self.spread
        return out

    def restore(self, Z: np.ndarray) -> np.ndarray:
        """Scaled points, such as centres, in the original units."""
        return Z * self.spread + self.offset


def scaled_dtype(X: np.ndarray) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def fit_scaling(X: np.ndarray, method: str) -> Scaling:
    """Centre and scale each column by one of `METHODS`. A constant column becomes 0."""
    if method == "none":
        return Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
    if method == "standard":
        offset, spread = mean_and_deviation(X)
    elif method == "minmax":
        offset = X.min(axis=0).astype(np.float64)
        spread = X.max(axis=0) - offset
    elif method == "robust":
        quartiles = [np.percentile(column.astype(np.float64), [25, 50, 75]) for column in X.T]
        low, offset, high = np.transpose(quartiles)
        # A column that is mostly one value has no interquartile range, but must lose its unit too.
        spread = np.where(high > low, high - low, mean_and_deviation(X)[1])
    else:
        raise InputError(f"scale is {method!r}; it accepts {', '.join(METHODS)}.")
    return Scaling(offset, np.where(spread > 0, spread, 1.0))


def mean_and_deviation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation (over N), in float64 and without copying `X`."""
    # Measured from the first row, a constant column is exactly 0 and not rounding noise.
    origin = X[0].astype(np.float64)
    mean = origin + sum(np.einsum("ij->j", X[rows] - origin) for rows in row_chunks(X)) / len(X)
    centred = (X[rows] - mean for rows in row_chunks(X))
    return mean, np.sqrt(sum(np.einsum("ij,ij->j", block, block) for block in centred) / len(X))
