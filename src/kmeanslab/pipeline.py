"""Scale, reduce, fit and lift: the steps that the classes, the command and the workflow share.

They differ only in where they keep rows that may be too many for memory, which is their `store`.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy import ndarray

from kmeanslab.arrays import KERNEL_TYPES, as_rows, check_values, row_chunks
from kmeanslab.cluster.lift import lift
from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.rows import AnyRows, as_other_rows
from kmeanslab.errors import InputError
from kmeanslab.reduce.pca import Axes, fit_pca
from kmeanslab.reduce.scaling import Scaling, fit_scaling, scaled_dtype

#: Joins runs of rows, of which there are so many in all, into one array.
Store = Callable[[int, Iterable[ndarray]], ndarray]


def in_memory(rows: int, blocks: Iterable[ndarray], allocate: Any = np.empty) -> ndarray:
    done = 0
    for block in blocks:
        if not done:
            out = allocate((rows, block.shape[1]), block.dtype)
        out[done : (done := done + len(block))] = block
    return out


def scale(X: Any, method: str, store: Store = in_memory) -> tuple[Any, Scaling]:
    """Checked and scaled rows, as the kernels take them. They are copied only if they change.

    Sparse rows stay sparse and in memory. Their columns are divided but not shifted, which leaves
    all Euclidean distances as they would be.
    """
    if not isinstance(X, ndarray):
        from kmeanslab.reduce.sparse_scaling import fit_sparse_scaling  # it loads SciPy

        rows = as_other_rows(X, "The data")
        scaling = fit_sparse_scaling(rows, method)
        return apply_scaling(rows, scaling), scaling
    for block in row_chunks(X):
        check_values(as_rows(X[block], "The data", check=False), "The data", block.start)
    scaling = fit_scaling(X, method)
    if method == "none" and is_usable(X):
        return as_rows(X, check=False), scaling
    dtype = X.dtype if method == "none" and X.dtype in KERNEL_TYPES else scaled_dtype(X)
    scaled = (scaling.apply(X[block]).astype(dtype, copy=False) for block in row_chunks(X))
    blocks = (as_rows(block, "The scaled data") for block in scaled)
    return as_rows(store(len(X), blocks), check=False), scaling


def apply_scaling(X: Any, scaling: Scaling) -> AnyRows:
    """`scaling.apply` for dense or sparse rows."""
    if isinstance(X, ndarray):
        return scaling.apply(X)
    from kmeanslab.reduce.sparse_scaling import divide_columns

    return divide_columns(as_other_rows(X, "The data"), scaling)


def is_usable(X: ndarray) -> bool:
    """Whether the kernels take these rows as they lie."""
    return X.flags.c_contiguous and X.dtype in KERNEL_TYPES


def reduce(
    X: AnyRows, components: int, weights: Any = None, store: Store = in_memory
) -> tuple[ndarray, Axes]:
    """The rows on their first principal components."""
    if components > min(X.shape):
        raise InputError(
            f"Data of {X.shape[0]:,} rows and {X.shape[1]:,} columns has at most {min(X.shape)} "
            f"principal components, not {components}."
        )
    if not isinstance(X, ndarray):
        axes = fit_pca(X := as_other_rows(X), components, weights)
        return as_rows(store(len(X), [axes.project(X)])), axes
    axes = fit_pca(X, components, weights)
    return as_rows(store(len(X), (axes.project(X[block]) for block in row_chunks(X)))), axes


def fit_and_lift(
    fit: Callable[[Any], Clustering], X: AnyRows, reduced: ndarray | None, weights: Any = None
) -> tuple[Clustering, Clustering]:
    """Fit on the reduced rows, if any. Give the result as it was found, and in the space of X."""
    found = fit(X if reduced is None else reduced)
    return found, found if reduced is None else lift(X, found, weights)
