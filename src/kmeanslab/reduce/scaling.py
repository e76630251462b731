"""Put columns on a common scale, so that none decides the distances by its unit alone."""

from dataclasses import dataclass

import numpy as np

from kmeanslab.arrays import row_chunks
from kmeanslab.errors import InputError
from kmeanslab.options import SCALES


@dataclass(frozen=True)
class Scaling:
    """The map x -> (x - offset) / spread. A spread of 0 marks a constant, which maps to 0."""

    offset: np.ndarray
    spread: np.ndarray

    def apply(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Scaled rows, in `out` if given (a memory map, for data larger than memory)."""
        if out is None:
            if not self.offset.any() and (self.spread == 1).all():
                return X
            out = np.empty(X.shape, scaled_dtype(X))
        divisor = np.where(self.spread > 0, self.spread, np.inf)
        for rows in row_chunks(X):
            out[rows] = (X[rows] - self.offset) / divisor
        return out

    def restore(self, Z: np.ndarray) -> np.ndarray:
        """Scaled points, such as centres, in the original units."""
        return Z * self.spread + self.offset


def scaled_dtype(X: np.ndarray) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def fit_scaling(X: np.ndarray, method: str) -> Scaling:
    """Centre and scale each column by one of `SCALES`. A column that is constant, or
    differs only by rounding, becomes 0.
    """
    if method == "none":
        return Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
    if method == "standard":
        offset, spread = mean_and_deviation(X)
    elif method == "minmax":
        offset, high = X.min(axis=0).astype(np.float64), X.max(axis=0)
        spread = np.where(high - offset > _rounding_error(X, offset), high - offset, 0)
    elif method == "robust":
        quartiles = [np.percentile(column.astype(np.float64), [25, 50, 75]) for column in X.T]
        low, offset, high = np.transpose(quartiles)
        # A column that is mostly one value has no interquartile range, but must lose its unit too.
        spread = np.where(
            high - low > _rounding_error(X, offset), high - low, mean_and_deviation(X)[1]
        )
    else:
        raise InputError(f"scale is {method!r}; it accepts {', '.join(SCALES)}.")
    return Scaling(offset, spread)


def mean_and_deviation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation (over N), in float64 and without copying `X`.

    The deviation is 0 where the values differ only by rounding.
    """
    # Measured from the first row, a constant column is exactly 0 and not rounding noise.
    origin = X[0].astype(np.float64)
    mean = origin + sum(np.einsum("ij->j", X[rows] - origin) for rows in row_chunks(X)) / len(X)
    centred = (X[rows] - mean for rows in row_chunks(X))
    deviation = np.sqrt(sum(np.einsum("ij,ij->j", block, block) for block in centred) / len(X))
    noise = _rounding_error(X, mean)
    # The range decides, since one row that truly differs adds little to the deviation of many.
    for column in np.flatnonzero((deviation > 0) & (deviation <= noise)):
        if np.ptp(X[:, column]) <= noise[column]:
            deviation[column] = 0
    return mean, deviation


def _rounding_error(X: np.ndarray, size: np.ndarray) -> np.ndarray:
    """How far apart arithmetic can leave values of this size that ought to be equal."""
    if X.dtype.kind != "f":
        return np.zeros_like(size)
    # Narrow floats have few digits to spare, so fewer of them are put down to rounding.
    return (16 if X.itemsize >= 8 else 4) * float(np.finfo(X.dtype).eps) * np.abs(size)
