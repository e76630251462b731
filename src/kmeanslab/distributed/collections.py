"""Dask's arrays and data frames, as arrays whose chunks hold whole rows. Nearly all is lazy."""

import warnings
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from numpy import ndarray

from ..arrays import as_rows, check_unmasked
from ..cluster.rows import is_dask
from ..errors import InputError
from ..io.memory import require_memory
from .client import plain_failures


def as_array(X: Any, name: str = "X") -> da.Array:
    """A matrix of numbers with one chunk across. The number of rows may still be unknown."""
    if hasattr(X, "columns"):
        kinds = {column: getattr(kind, "numpy_dtype", kind) for column, kind in X.dtypes.items()}
        if others := [str(column) for column, kind in kinds.items() if kind.kind not in "biuf"]:
            raise InputError(f"{name} has columns that are no numbers: {', '.join(others)}")
        dtype = np.result_type(bool, *kinds.values())
        if not all(isinstance(kind, np.dtype) for kind in X.dtypes):  # these may hold pandas' NA
            dtype = np.result_type(dtype, np.float32)
        X = X.astype(dtype).to_dask_array()
    if not isinstance(X, da.Array) or X.ndim != 2:
        raise InputError(f"{name} must be a Dask array with rows and columns, or a data frame")
    if np.isnan(X.shape[1]):
        X = X.copy().compute_chunk_sizes()
    as_rows(np.zeros((1, X.shape[1]), X.dtype), name)  # for its errors
    if X.numblocks[1] > 1:  # `rechunk` can't keep chunks that are empty or of unknown size
        across = {"k": X.shape[1]}
        X = da.blockwise(_same, "ik", X, "ij", new_axes=across, concatenate=True, meta=X._meta)
    return X


def _same(block: ndarray) -> ndarray:
    return block


def with_sizes(X: da.Array, sizes: tuple[int, ...]) -> da.Array:
    """The same array, once its chunks' numbers of rows are known."""
    return da.Array(X.dask, X.name, (sizes, *X.chunks[1:]), meta=X)


def counted(X: da.Array) -> da.Array:
    """X with its sizes known. If they weren't, the workers compute it once to find them."""
    with plain_failures():
        return X.copy().compute_chunk_sizes() if np.isnan(X.shape[0]) else X


def as_column(values: Any) -> da.Array:
    """An array or a series, as an array of known size."""
    if not isinstance(values, da.Array):
        is_numpys = isinstance(getattr(values, "dtype", None), np.dtype)
        values = (values if is_numpys else values.astype(object)).to_dask_array()
    return counted(values)


def aligned(values: Any, sizes: tuple[int, ...], name: str) -> da.Array:
    """A value for each row, from Dask or from memory, in chunks of these sizes."""
    if is_dask(values):
        values = as_column(values)
    else:
        check_unmasked(values, name)
        values = np.asarray(values)
    if values.ndim == 0:
        return da.full(sum(sizes), values, chunks=(sizes,))
    if values.shape not in ((sum(sizes),), (sum(sizes), 1)):
        raise InputError(f"{name} must have shape ({sum(sizes)},), one a row, not {values.shape}")
    values = values[:, 0] if values.ndim == 2 else values
    if isinstance(values, ndarray):
        return da.from_array(values, chunks=(sizes,), name=False)
    return values.rechunk((sizes,), method="tasks")


def weighted_mean(values: da.Array, weights: Any) -> float:
    if weights is not None:
        values = counted(values)
        weights = aligned(weights, values.chunks[0], "sample_weight").astype(np.float64)
    with plain_failures():
        if weights is None:
            return float(values.mean())
        total, mass, least = da.compute((values * weights).sum(), weights.sum(), weights.min())
    if not (least >= 0 and 0 < mass < np.inf):
        raise InputError("sample_weight must be finite, not negative and not all 0")
    return float(total / mass)


def map_rows(function: Callable[[ndarray], ndarray], X: da.Array) -> da.Array:
    """`function` on each chunk, lazily. It gives a value, or a row of values, for each row."""
    example = function(np.ones((1, X.shape[1]), X.dtype))
    return X.map_blocks(
        _OnChunk(function, example[:0], np.cumsum((0, *X.chunks[0]))),
        chunks=(X.chunks[0], *example.shape[1:]),
        drop_axis=[1] if example.ndim == 1 else None,
        meta=example[:0],
    )


class _OnChunk:
    def __init__(self, function: Callable[[ndarray], ndarray], empty: ndarray, firsts: ndarray):
        self.function, self.empty, self.firsts = function, empty, firsts

    def __call__(self, block: ndarray, block_id: tuple[int, ...] = (0,)) -> ndarray:
        if not len(block):
            return self.empty
        try:
            return self.function(block)
        except InputError as error:
            first = self.firsts[block_id[0]]
            start = "" if np.isnan(first) else f", which begins at row {int(first)}"
            raise InputError(f"in chunk {block_id[0]}{start}: {error}") from None


def collect(X: Any, who: str) -> ndarray:
    """X in memory, for what can't work on the workers. What would not fit is not touched."""
    X = counted(as_array(X))
    n, d = X.shape
    require_memory(
        3 * 8.0 * n * d,  # the chunks, their concatenation and the fit's own arrays
        f"{who} can't work on Dask's workers, and collecting {n:,} rows of {d:,} columns",
        "Fit it on a sample, or use KMeans with no limits on size.",
    )
    message = f"{who} can't work on Dask's workers, so all {n:,} rows are collected here"
    warnings.warn(message, stacklevel=5)
    with plain_failures():
        return np.asanyarray(X.compute())
