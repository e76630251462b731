"""SciPy's sparse matrices as `Rows`."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, issparse

from ...arrays import as_centres, frozen, unusable_value
from ...errors import InputError
from ...kernels import sparse
from ...kernels.exact import LARGEST_VALUE
from ...kernels.frame import aligned_zeros
from ...kernels.threads import share
from ..rows import Rows, check_room_for_centres
from .lloyd import SparseLloyd
from .scan import Scan, survey


def as_sparse_rows(X: Any, name: str = "X") -> SparseRows:
    """Check a matrix of any format. It is never changed, and a tidy CSR matrix is not copied."""
    if not issparse(X):
        raise InputError(f"{name} must be an array or a sparse matrix, not {type(X).__name__}")
    if X.ndim != 2:
        raise InputError(f"{name} must have rows and columns, but its shape is {X.shape}")
    if 0 in X.shape:
        raise InputError(f"{name} has no {'rows' if X.shape[0] == 0 else 'columns'}")
    if X.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its type is {X.dtype}")
    if X.shape[1] >= 2**31:
        raise InputError(f"{name} has {X.shape[1]:,} columns, too many for dense centres")
    check_room_for_centres(1, X.shape[1])
    if X.format in ("csr", "csc"):
        try:  # a new object, since SciPy's cached flags may be out of date
            X = type(X)((X.data, X.indices, X.indptr), shape=X.shape)
            X.check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"{name} is not a valid sparse matrix: {error}") from error
    dtype = np.float32 if X.dtype == np.float32 else np.float64
    matrix = csr_array(X.astype(dtype, copy=False))
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    rows = SparseRows(matrix)
    if not -LARGEST_VALUE <= rows.min() <= rows.max() <= LARGEST_VALUE:
        at = int(np.argmin(np.abs(matrix.data) <= np.float64(LARGEST_VALUE)))
        row = int(np.searchsorted(matrix.indptr, at, side="right")) - 1
        raise InputError(unusable_value(name, matrix.data[at], row, matrix.indices[at]))
    return rows


class SparseRows(Rows):
    """`matrix` is a CSR array of floats, with rising columns in each row and no stored zero."""

    def __init__(self, matrix: Any) -> None:
        self.matrix, self.dtype, self.size = matrix, matrix.dtype, int(matrix.nnz)
        self.shape = int(matrix.shape[0]), int(matrix.shape[1])

    @cached_property
    def csr(self) -> sparse.Csr:
        """In one type of index, so that kernels are compiled once."""
        matrix, norms = self.matrix, np.empty(len(self))
        csr = sparse.Csr(
            frozen(np.ascontiguousarray(matrix.data)),
            frozen(np.ascontiguousarray(matrix.indices, np.int32)),
            frozen(np.ascontiguousarray(matrix.indptr, np.int64)),
            frozen(norms),
        )
        sparse.measure_rows(csr, norms)
        return csr

    @cached_property
    def _range(self) -> tuple[float, float]:
        return float(self.matrix.data.min(initial=0)), float(self.matrix.data.max(initial=0))

    @property
    def scale(self) -> float:
        """The power of two that brings the largest value near 1."""
        return 2.0 ** -max(math.frexp(max(self.max(), -self.min()))[1], -500)

    def min(self) -> float:
        return self._range[0]

    def max(self) -> float:
        return self._range[1]

    def __getitem__(self, rows: slice | ndarray) -> Self:
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self
        return type(self)(self.matrix[rows])

    def take_points(self, rows: ndarray) -> ndarray:
        points, csr = np.zeros((len(rows), self.shape[1]), self.dtype), self.csr
        for point, row in zip(points, rows, strict=True):
            stored = slice(csr.starts[row], csr.starts[row + 1])
            point[csr.columns[stored]] = csr.values[stored]
        return points

    def with_values(self, values: ndarray) -> Self:
        """Other values in the same places."""
        matrix = csr_array((values, self.matrix.indices, self.matrix.indptr), shape=self.shape)
        if not values.all():
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        return type(self)(matrix)

    def scaled(self, factors: ndarray) -> Self:
        values = np.repeat(factors, np.diff(self.matrix.indptr))
        values *= self.matrix.data
        return self.with_values(values.astype(self.dtype, copy=False))

    def times(self, matrix: ndarray) -> ndarray:
        return self.matrix @ matrix

    def weighted_sums(self, shares: ndarray) -> ndarray:
        return (self.matrix.T @ shares).T

    def scan_work(self, k: int) -> float:
        return (self.size + 4 * len(self)) * (1 + k / 25)

    def nearest(self, centres: ndarray) -> ndarray:
        return Scan(self, as_centres(centres)).label()

    def own_distances(self, centres: ndarray, labels: ndarray) -> ndarray:
        return self.measure_own(survey(as_centres(centres)), labels)

    def measure_own(self, points: sparse.Points, labels: ndarray) -> ndarray:
        out, labels = np.empty(len(self)), frozen(np.ascontiguousarray(labels, np.int32))
        share(self.scan_work(1), sparse.measure_own, self.csr, points, labels, out)
        return out

    def all_distances(self, centres: ndarray) -> ndarray:
        (k, d), points = centres.shape, survey(as_centres(centres))
        columns, out = aligned_zeros(d, (k + 7) & -8, points.centres), np.empty((len(self), k))
        columns[:, :k] = points.centres.T
        share(3 * self.scan_work(k), sparse.measure_all, self.csr, points, columns, out)
        return out

    def cluster_totals(self, labels: ndarray, k: int, weights: ndarray) -> ndarray:
        totals = np.zeros((k, self.shape[1] + 2))
        labels = frozen(np.ascontiguousarray(labels, np.int32))
        sparse.sum_clusters(self.csr, weights, labels, totals)
        return totals

    def distinct_rows(self, weights: ndarray, limit: int) -> ndarray:
        found = np.empty(limit, np.int64)
        return found[: sparse.find_distinct(self.csr, weights, found)]

    def lloyd(self, centres: ndarray, weights: ndarray, on_sphere: bool) -> SparseLloyd:
        return SparseLloyd(self, centres, weights, on_sphere)
