"""The interface behind which rows stand that are no dense array.

The algorithms reach their rows through the functions of `assign`, which run the dense kernels on an
array and otherwise call the method of the same name here. So a new kind of rows is one subclass.
"""

import sys
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy import ndarray

from ..arrays import as_rows
from ..errors import InputError

if TYPE_CHECKING:
    from .lloyd import BaseLloyd


class Rows(ABC):
    """Checked, read-only rows. Centres are dense float64, and distances are squared."""

    shape: tuple[int, int]
    dtype: np.dtype
    size: int  # the number of stored values

    def __len__(self) -> int:
        return self.shape[0]

    @abstractmethod
    def __getitem__(self, rows: slice | ndarray) -> Self:
        """Some of the rows, of the same kind."""

    @abstractmethod
    def min(self) -> float: ...

    @abstractmethod
    def max(self) -> float: ...

    @abstractmethod
    def take_points(self, rows: ndarray) -> ndarray:
        """A few rows as a dense array, to serve as centres."""

    @abstractmethod
    def scaled(self, factors: ndarray) -> Self:
        """Each row times its factor."""

    @abstractmethod
    def times(self, matrix: ndarray) -> ndarray:
        """X @ matrix."""

    @abstractmethod
    def weighted_sums(self, shares: ndarray) -> ndarray:
        """shares.T @ X."""

    @abstractmethod
    def scan_work(self, k: int) -> float: ...

    @abstractmethod
    def nearest(self, centres: ndarray) -> ndarray: ...

    @abstractmethod
    def own_distances(self, centres: ndarray, labels: ndarray) -> ndarray: ...

    @abstractmethod
    def all_distances(self, centres: ndarray) -> ndarray: ...

    @abstractmethod
    def cluster_totals(self, labels: ndarray, k: int, weights: ndarray) -> ndarray: ...

    @abstractmethod
    def distinct_rows(self, weights: ndarray, limit: int) -> ndarray: ...

    @abstractmethod
    def lloyd(self, centres: ndarray, weights: ndarray, on_sphere: bool) -> BaseLloyd:
        """The state that Lloyd's loop and the search work on."""


type AnyRows = ndarray | Rows


def is_sparse(X: Any) -> bool:
    """Whether X is a matrix of SciPy's. If SciPy isn't loaded it can't be, and stays unloaded."""
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(X))


def is_dask(X: Any) -> bool:
    """Whether X is a Dask collection. This loads nothing."""
    return type(X).__module__.startswith("dask.")


def as_any_rows(X: Any, name: str = "X", check: bool = True) -> AnyRows:
    """`arrays.as_rows`, which also takes a sparse matrix and keeps it sparse."""
    if type(X) is not ndarray and (isinstance(X, Rows) or is_sparse(X)):
        return as_other_rows(X, name)
    return as_rows(X, name, check)


def as_other_rows(X: Any, name: str = "X") -> Rows:
    if isinstance(X, Rows):
        return X
    from .sparse.rows import as_sparse_rows  # it loads SciPy

    return as_sparse_rows(X, name)


def take_points(X: AnyRows, rows: Any) -> ndarray:
    """`X[rows]` as a dense array, for one row number or a few."""
    if isinstance(X, ndarray):
        return X[rows]
    return X.take_points(np.ravel(rows)).reshape(*np.shape(rows), X.shape[1])


def check_room(needed: float, what: str, advice: str) -> None:
    """Refuse at the start what would run out of memory on the way."""
    if needed < 1 << 26:
        return
    import psutil

    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} need about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free: {advice}"
        )


def check_room_for_centres(k: int, d: int, what: str = "centres") -> None:
    """A fit holds up to about eight arrays of their size: copies, sums and lookup tables."""
    check_room(
        64.0 * (k + 8) * d,
        f"{k:,} dense {what} of {d:,} columns",
        "ask for fewer, or drop rare columns",
    )
