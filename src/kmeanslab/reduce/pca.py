"""Principal components, by whichever of three solvers is cheapest. None copies the data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, cast

import numpy as np
from numpy import ndarray

from ..arrays import as_weights, check_weighted_range, frozen, near_one, row_chunks
from ..cluster.assign import own_distances
from ..cluster.rows import AnyRows, as_other_rows, check_room_for_centres
from ..errors import InputError
from .scatter import Scatter

# The iterative solver stops at this |Cv − λv| / λ. The error in λ is about its square.
RESIDUAL: dict[type, float] = {np.float32: 3e-4, np.float64: 1e-7}
# Products in float32 are trusted only for eigenvalues above this share of the largest.
SINGLE_RANGE = 1e-4

# From the scatter, a count and the type for products, to eigenvalues and vectors in columns.
Solver = Callable[[Scatter, int, type], tuple[ndarray, ndarray]]


@dataclass
class Axes:
    mean: ndarray
    components: ndarray  # one a row, by falling variance
    variances: ndarray  # divided by N − 1
    total_variance: float

    def project(self, X: AnyRows) -> ndarray:
        """float32 for float32 rows, else float64."""
        dtype = np.float32 if X.dtype == np.float32 else np.float64
        if not isinstance(X, ndarray):
            return self._project_sparse(X).astype(dtype, copy=False)
        out = np.empty((len(X), len(self.components)), dtype)
        for rows in row_chunks(X):
            out[rows] = (X[rows] - self.mean) @ self.components.T
        return out

    def _project_sparse(self, X: AnyRows) -> ndarray:
        codes = as_other_rows(X).times(self.components.T)
        codes -= self.components @ self.mean
        return codes

    def restore(self, Z: ndarray) -> ndarray:
        return Z @ self.components + self.mean

    def errors(self, X: AnyRows) -> ndarray:
        """Each row's squared distance from its reconstruction."""
        if not isinstance(X, ndarray):
            whole = own_distances(X, self.mean[None], np.zeros(X.shape[0], np.int32))
            return (whole - (self._project_sparse(X) ** 2).sum(axis=1)).clip(0)
        out = np.empty(len(X))
        for rows in row_chunks(X):
            centred = X[rows] - self.mean
            out[rows] = ((centred - centred @ self.components.T @ self.components) ** 2).sum(axis=1)
        return out


def covariance(X: ndarray, weights: ndarray | None = None) -> tuple[ndarray, ndarray]:
    """The mean, and the covariance divided by N."""
    scatter = Scatter(frozen(X), near_one(as_weights(weights, len(X)))[0])
    return scatter.mean, scatter.matrix(np.float64) / scatter.mass


def _top_pairs(matrix: ndarray, count: int) -> tuple[ndarray, ndarray]:
    """The largest eigenvalues, and their vectors as columns; NaN if a product overflowed."""
    if not np.isfinite(matrix).all():
        return np.full(count, np.nan), matrix[:, :count]
    if len(matrix) < max(256, 4 * count):
        values, vectors = np.linalg.eigh(matrix)
    else:
        from scipy.linalg import eigh  # slow to import, but it can leave out the other pairs

        values, vectors = eigh(matrix, subset_by_index=(len(matrix) - count, len(matrix) - 1))
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def by_covariance(scatter: Scatter, count: int, precision: type) -> tuple[ndarray, ndarray]:
    return _top_pairs(scatter.matrix(precision), count)


def by_gram(scatter: Scatter, count: int, precision: type) -> tuple[ndarray, ndarray]:
    """For few rows: the eigenvectors of the rows' inner products lead to the same axes."""
    gram = reduce(np.add, (part @ part.T for part in scatter.centred_columns()))
    values, mixes = _top_pairs(gram, count)
    vectors = np.concatenate([part.T @ mixes for part in scatter.centred_columns()])
    return values, np.linalg.qr(vectors)[0]


def _orthonormal(block: ndarray) -> ndarray:
    """Rows that span the same space, from their inner products where that is safe: QR is slow."""
    gram = block @ block.T
    norms = np.sqrt(gram.diagonal())
    if norms.all():
        values, vectors = np.linalg.eigh(gram / norms / norms[:, None])
        if values[0] > 1e-10:
            return (vectors / np.sqrt(values) / norms[:, None]).T @ block
    return np.linalg.qr(block.T)[0].T


def _block_size(count: int, precision: type) -> int:
    lanes = 64 // np.dtype(precision).itemsize
    return -(-(count + 2) // lanes) * lanes


def by_krylov(scatter: Scatter, count: int, precision: type) -> tuple[ndarray, ndarray]:
    """Block Lanczos. A block is wider than `count`, so repeated eigenvalues are all found."""
    d, size = len(scatter.mean), _block_size(count, precision)
    block = _orthonormal(np.random.default_rng(0).standard_normal((size, d)))
    basis, projected = np.empty((0, d)), np.empty((0, 0))
    floor = 30 * np.finfo(precision).eps
    while len(basis) + 2 * size <= d:
        basis = np.concatenate([basis, block])
        image = scatter.times(block, precision)
        column = basis @ image.T
        projected = np.block([[projected, column[:-size]], [column.T]])
        values, mixes = _top_pairs(projected, count)
        rest = image - column.T @ basis
        residuals = np.linalg.norm(mixes[-size:].T @ rest, axis=1)
        if not (residuals > np.maximum(RESIDUAL[precision] * values, floor * values[0])).any():
            return values, basis.T @ mixes
        block = _orthonormal(rest)
        block = _orthonormal(block - block @ basis.T @ basis)
    return by_covariance(scatter, count, precision)


def choose_solver(
    n: int, d: int, count: int, precision: type, among: tuple[Solver, ...] = ()
) -> Solver:
    """By rough times in nanoseconds."""
    size, product = _block_size(count, precision), 0.005 * np.dtype(precision).itemsize
    steps = 8 if precision is np.float32 else 14
    times: dict[Solver, float] = {
        by_covariance: product * n * d * d / 2 + 0.15 * d**3,
        by_gram: (0.04 * n + 4) * n * d + 0.15 * n**3,
        by_krylov: steps * (2 * product * n * d * size + 0.1 * steps * d * size**2 + 3e5)
        + 0.5 * (steps * size) ** 3,
    }
    return min(among or times, key=times.__getitem__)


def _by_sparse_gram(scatter: Any, count: int, precision: type) -> tuple[ndarray, ndarray]:
    values, mixes = _top_pairs(scatter.gram(), count)
    return values, np.linalg.qr(scatter.combine_rows(mixes))[0]


def _sparse_solver(n: int, d: int, count: int) -> Solver:
    if min(n, d) > max(1000, 4 * count):
        return lambda scatter, count, precision: cast(Any, scatter).top_pairs(count)
    return by_covariance if d <= n else _by_sparse_gram


def _fix_signs(components: ndarray) -> ndarray:
    """Make each component's largest entry positive; of entries that nearly tie, the first."""
    sizes = np.abs(components)
    leaders = (sizes >= (1 - 1e-5) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return components * np.sign(components[np.arange(len(components)), leaders])[:, None]


def fix_null_axes(axes: Axes, count: int) -> Axes:
    """`count` axes. Those with no variance, which rounding chose, now follow from the others."""
    kept = axes.components[axes.variances > 1e-14 * axes.total_variance]
    spare = np.random.default_rng(0).standard_normal((count - len(kept), len(axes.mean)))
    null = np.linalg.qr(np.vstack([kept, spare]).T)[0].T[len(kept) :]
    variances = np.append(axes.variances[: len(kept)], np.zeros(len(null)))
    return Axes(axes.mean, np.vstack([kept, _fix_signs(null)]), variances, axes.total_variance)


def divisor_for(mass: float, typical: float) -> float:
    """A variance's divisor, from Σw and the typical weight Σw²/Σw.

    It is N − 1 for whole weights as copies, and free of the scale for weights below 1.
    """
    return mass - min(1.0, typical) or mass


def degrees_of_freedom(weights: ndarray, n: int) -> float:
    if not len(weights):
        return max(n - 1, 1)
    mass = float(weights.sum())
    return divisor_for(mass, float((weights / mass * weights).sum()))


def check_count(n: int, d: int, count: int) -> None:
    if not 0 <= count <= min(n, d):
        raise InputError(
            f"n_components must lie from 0 to {min(n, d)} for n_samples={n} and n_features={d}, "
            f"not {count}"
        )


def precisions_for(X: ndarray) -> list[type]:
    return [np.float32, np.float64] if X.itemsize < 8 and X.shape[1] > 16 else [np.float64]


def solve(
    scatter: Any,
    n: int,
    count: int,
    precisions: list[type],
    solver_for: Callable[[type], Solver],
    divisor: float,
) -> Axes:
    """The axes, in the first precision that can be trusted with them."""
    values, vectors = np.empty(0), np.empty((len(scatter.mean), 0))
    for precision in precisions * (count > 0):
        solver = solver_for(precision)
        with np.errstate(invalid="ignore", over="ignore"):
            values, vectors = solver(scatter, count, precision)
        if solver is by_gram or values[-1] > max(SINGLE_RANGE * values[0], 1e-20 * n):
            break
    components = _fix_signs(np.ascontiguousarray(vectors.T))
    return Axes(scatter.mean, components, values.clip(0) / divisor, scatter.trace() / divisor)


def fit_pca(
    X: AnyRows, n_components: int, weights: ndarray | None = None, solver: Solver | None = None
) -> Axes:
    n, d = X.shape
    check_count(n, d, n_components)
    X = X if isinstance(X, ndarray) else as_other_rows(X)
    weights = as_weights(weights, n)
    check_weighted_range(X, weights)
    scaled, unit = near_one(weights)
    if isinstance(X, ndarray):
        scatter: Any = Scatter(frozen(X), scaled)
        precisions = precisions_for(X)
    else:
        from .sparse_scatter import SparseScatter  # it loads SciPy

        check_room_for_centres(n_components, d, "components")
        scatter, precisions = SparseScatter(as_other_rows(X), scaled), [np.float64]
        solver = solver or _sparse_solver(n, d, n_components)

    def solver_for(precision: type) -> Solver:
        return solver or choose_solver(n, d, n_components, precision)

    divisor = degrees_of_freedom(weights, n) / unit
    return solve(scatter, n, n_components, precisions, solver_for, divisor)


class Cloud:
    """Weighted rows, as much as the class `PCA` needs to know of them."""

    is_sparse = False

    def __init__(self, X: AnyRows, weights: ndarray) -> None:
        self.X, self.weights, self.is_sparse = X, weights, not isinstance(X, ndarray)
        self.shape, n = X.shape, len(X)
        self.count = int(np.count_nonzero(weights)) or n  # the rows that have weight
        self.mass, self.divisor = float(weights.sum()) or n, degrees_of_freedom(weights, n)

    def axes(self, count: int) -> Axes:
        return fit_pca(self.X, count, self.weights)

    def mean_error(self, axes: Axes) -> float:
        errors = axes.errors(self.X)
        return float(self.weights / self.mass @ errors if len(self.weights) else errors.mean())
