"""Put columns on a common scale, so that none decides the distances by its unit alone."""

from dataclasses import dataclass

import numpy as np

from kmeanslab.arrays import row_chunks
from kmeanslab.errors import InputError
from kmeanslab.kernels.exact import LARGEST_VALUE
from kmeanslab.options import SCALES
from kmeanslab.reduce import taming

_LIMIT = 3.0  # deviations from the mean; beyond it, `auto` lets a value grow by its logarithm only


@dataclass(frozen=True)
class Scaling:
    """The map x -> (x - offset) / spread. A spread of 0 marks a constant, which maps to 0.

    `auto` adds two steps that keep the values' order. Before that map, a column with a knee above
    0 becomes asinh((x - origin) / knee). After it, values beyond ±limit are drawn in.
    """

    offset: np.ndarray
    spread: np.ndarray
    origin: np.ndarray | None = None
    knee: np.ndarray | None = None
    limit: float | None = None

    @property
    def is_linear(self) -> bool:
        return self.knee is None

    def apply(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Scaled rows, in `out` if given (a memory map, for data larger than memory)."""
        if out is None:
            if self.is_linear and not self.offset.any() and (self.spread == 1).all():
                return X
            out = np.empty(X.shape, scaled_dtype(X))
        divisor = np.where(self.spread > 0, self.spread, np.inf)
        for rows in row_chunks(X):
            block = (self._bend(X[rows]) - self.offset) / divisor
            out[rows] = self._beyond_limit(block, np.log1p)
        return out

    def restore(self, Z: np.ndarray) -> np.ndarray:
        """Scaled points, such as centres, in the original units."""
        X = self._beyond_limit(np.array(Z, np.float64), np.expm1) * self.spread + self.offset
        if self.knee is not None and self.origin is not None:
            bent = self.knee > 0
            X[..., bent] = np.sinh(X[..., bent]) * self.knee[bent] + self.origin[bent]
        return X

    def _bend(self, X: np.ndarray) -> np.ndarray:
        if self.knee is None or self.origin is None or not (bent := self.knee > 0).any():
            return X
        X = X.astype(np.float64)
        X[:, bent] = np.arcsinh((X[:, bent] - self.origin[bent]) / self.knee[bent])
        return X

    def _beyond_limit(self, Z: np.ndarray, curve: np.ufunc) -> np.ndarray:
        if self.limit is not None:
            far = np.abs(Z) > self.limit
            Z[far] = np.copysign(self.limit + curve(np.abs(Z[far]) - self.limit), Z[far])
        return Z


def scaled_dtype(X: np.ndarray) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def resolve_scale(X: np.ndarray, method: str, one_unit: bool = False) -> str:
    """What `auto` comes to for these rows. Any other method is returned as it is.

    Columns in different units are "tamed" one by one. Those in one unit get "none", or one
    "shared" curve if a few rows would otherwise hold most of the distances.
    """
    if method != "auto":
        return method
    sample = taming.sample_of(X)
    if not (np.abs(sample) <= LARGEST_VALUE).all():
        return "none"  # the check of the values then names the cell
    if not (one_unit or taming.shares_a_unit(sample)):
        return "tamed"
    return "shared" if X.dtype != np.uint8 and taming.has_heavy_tail(sample) else "none"


def _tame_each(sample: np.ndarray, dtype: np.dtype) -> Scaling:
    """Take out each column's skew, and standardise it by the values that are not far out."""
    origin, knee, offset, spread = np.zeros((4, sample.shape[1]))
    for i, column in enumerate(np.ascontiguousarray(sample.T)):
        values = taming.without_far(column)
        if np.ptp(values) <= _rounding_error(np.empty(0, dtype), values[0]):
            values = column
        if np.ptp(values) <= _rounding_error(np.empty(0, dtype), values[0]):
            offset[i] = values[0]
            continue
        origin[i], knee[i] = taming.bend_for(values)
        if knee[i]:
            values = np.arcsinh((values - origin[i]) / knee[i])
        offset[i], spread[i] = values.mean(), values.std()
    return Scaling(offset, spread, origin, knee, _LIMIT)


def _tame_alike(sample: np.ndarray) -> Scaling:
    ones, sizes = np.ones(sample.shape[1]), np.abs(sample[sample != 0])
    return Scaling(0 * ones, ones, 0 * ones, np.median(sizes) * ones)


def fit_scaling(X: np.ndarray, method: str) -> Scaling:
    """Centre and scale each column by one of `SCALES`. A column that is constant, or
    differs only by rounding, becomes 0.
    """
    method = resolve_scale(X, method)
    if method == "tamed":
        return _tame_each(taming.sample_of(X), X.dtype)
    if method == "shared":
        return _tame_alike(taming.sample_of(X))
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
