"""Scaling for sparse rows: each column is divided by its spread, and its zeros stay zeros."""

from typing import Any

import numpy as np

from ..cluster.rows import Rows, as_other_rows
from ..errors import InputError
from .scaling import Scaling, fit_scaling

METHODS = ("none", "standard", "minmax", "robust")
FULL = 0.2  # a column with fewer values than this share has quartiles of 0, and isn't constant


def fit_sparse_scaling(X: Any, method: str) -> Scaling:
    """The spreads of `fit_scaling`. The offset is 0, except in constant columns."""
    if method not in METHODS:
        raise InputError(f"scale is {method!r}; for sparse rows it accepts {', '.join(METHODS)}.")
    (n, d), matrix = X.shape, X.matrix
    offset = np.zeros(d)
    if method == "none":
        return Scaling(offset, np.ones(d))
    if method == "minmax":
        high, low = (ends.toarray().ravel() for ends in (matrix.max(axis=0), matrix.min(axis=0)))
        spread = high.astype(np.float64) - low
    else:
        values = matrix.data.astype(np.float64, copy=False)
        mean, squares = (np.bincount(matrix.indices, values**power, d) / n for power in (1, 2))
        spread = np.sqrt((squares - mean**2).clip(0))
    full = np.flatnonzero(np.bincount(matrix.indices, minlength=d) >= FULL * n)
    columns, step = matrix[:, full].tocsc(), max(1, (1 << 20) // n)
    for first in range(0, len(full), step):
        part = slice(first, first + step)
        found = fit_scaling(columns[:, part].toarray(order="C"), method)
        spread[full[part]], offset[full[part]] = found.spread, found.offset * (found.spread == 0)
    return Scaling(offset, spread)


def divide_columns(X: Any, scaling: Scaling) -> Rows:
    if scaling.offset[scaling.spread > 0].any():
        raise InputError("This scaling shifts the columns, so it takes no sparse rows.")
    if (scaling.spread == 1).all():
        return X
    divisor = np.where(scaling.spread > 0, scaling.spread, np.inf)
    values = (X.matrix.data / divisor[X.matrix.indices]).astype(X.dtype, copy=False)
    return as_other_rows(X.with_values(values).matrix, "The scaled data")
