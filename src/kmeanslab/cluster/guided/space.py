"""From columns in any units to coordinates in which the rows spread equally in all directions."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ...arrays import frozen, row_chunks
from ...reduce.pca import fit_pca
from ..assign import label_means

TAIL = 0.005  # the share of values at each end that has no say in a column's range
SKEWED = 1.0
LONG_TAIL = 5  # times the median
PROBE_ROWS = 1000
MOST_AXES = 512
PLAIN_AXES = 32
SHRINKAGE = 0.003


@dataclass
class Columns:
    """Each column shifted and scaled, its long tail drawn in by asinh, and outliers clipped."""

    origin: ndarray
    unit: ndarray
    skewed: ndarray  # the numbers of the columns with a long tail
    low: ndarray  # where the column's range starts after that
    span: ndarray  # and its length

    def bend(self, X: ndarray) -> ndarray:
        with np.errstate(over="ignore"):
            values = (X - self.origin) / self.unit
        values[:, self.skewed] = np.arcsinh(values[:, self.skewed])
        return values

    def apply(self, X: ndarray) -> ndarray:
        values = self.bend(X)
        values -= self.low
        values /= self.span
        return np.clip(values, -1, 2, out=values)


def fit_columns(X: ndarray) -> Columns:
    probe = np.sort(X[:: -(-len(X) // PROBE_ROWS)].T.astype(np.float64, order="C"))
    edge = int(TAIL * probe.shape[1])
    low, middle, high = probe[:, [edge, probe.shape[1] // 2, -1 - edge]].T
    is_rare = low == high  # nearly all of its values are equal
    low[is_rare], high[is_rare] = X[:, is_rare].min(axis=0), X[:, is_rare].max(axis=0)
    unit = np.where(high > low, high - low, np.inf)  # a constant column becomes 0
    values = (probe.clip(low[:, None], high[:, None]) - low[:, None]) / unit[:, None]
    values -= values.mean(axis=1, keepdims=True)
    squares = values * values
    skew = (squares * values).mean(axis=1) / (squares.mean(axis=1) ** 1.5 + 1e-300)
    origin = np.where(skew < 0, high, low)
    # Where most values are at the end, as with counts of rare things, the others set the scale.
    for column in np.flatnonzero((middle == origin) & (np.abs(skew) > SKEWED)):
        gaps = probe[column] - origin[column]
        if LONG_TAIL * abs(usual := np.median(gaps[gaps != 0])) < unit[column]:
            middle[column] += usual / 3
    skewed = np.flatnonzero((np.abs(skew) > SKEWED) & (np.abs(middle - origin) > 1e-12 * unit))
    unit[skewed] = (middle - origin)[skewed]
    columns = Columns(origin, unit.clip(max=np.finfo(float).max), skewed, low, high)
    ends = np.sort(columns.bend(np.array([low, high])), axis=0)
    columns.low, columns.span = ends[0], np.where(high > low, ends[1] - ends[0], 1)
    return columns


class Space:
    """Rows on their principal axes. `white` is `(columns.apply(X) - mean) @ axes`."""

    def __init__(self, X: ndarray, weights: ndarray) -> None:
        self.columns, self.weights = fit_columns(X), weights / weights.mean()
        scaled = np.empty(X.shape, np.float32)
        for rows in row_chunks(X, 1 << 15):
            scaled[rows] = self.columns.apply(X[rows])
        self.mean = (self.weights.astype(np.float32) @ scaled).astype(np.float64) / len(X)
        scaled -= self.mean.astype(np.float32)
        variances, axes = _principal_axes(scaled, self.weights)
        # Few rows measure the small variances badly, so all are drawn towards their mean.
        spreads = np.sqrt(variances + (SHRINKAGE + len(variances) / len(X) / 2) * variances.mean())
        self.axes, self.variances = axes / spreads, variances / spreads**2
        self.white = scaled @ self.axes.astype(np.float32)
        self.squares = np.einsum("ij,ij->i", self.white, self.white).astype(np.float64)
        #: The leading axes without whitening: the distance before any hint is read.
        self.plain = self.white[:, :PLAIN_AXES] * spreads[:PLAIN_AXES].astype(np.float32)

    def means(self, labels: ndarray, k: int) -> tuple[ndarray, ndarray]:
        """Each label's mean and weight. A label with no rows lies at the origin."""
        means, mass = label_means(self.white, labels, k, self.weights)
        return np.nan_to_num(means), mass + 1e-9

    def project(self, directions: ndarray) -> ndarray:
        return (self.white @ directions.astype(np.float32)).astype(np.float64)


def _principal_axes(centred: ndarray, weights: ndarray) -> tuple[ndarray, ndarray]:
    """The variances that aren't zero, largest first, and their axes as columns."""
    n, d = centred.shape
    if not centred.any():
        return np.ones(1), np.eye(d, 1)
    if d <= 2 * MOST_AXES:
        weighted = centred * np.sqrt(weights, dtype=np.float32)[:, None]
        variances, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64) / n)
        variances, axes = variances[::-1], axes[:, ::-1]
    else:
        found = fit_pca(frozen(centred), min(n, MOST_AXES // 2), weights)
        variances, axes = found.variances, found.components.T
    kept = np.flatnonzero(variances > 1e-6 * variances[0])[:MOST_AXES]
    return variances[kept], axes[:, kept]
