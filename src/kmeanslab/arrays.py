"""Checks that turn what callers pass into the arrays that kernels take."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from .errors import InputError
from .kernels.exact import LARGEST_VALUE, flag_unusable
from .kernels.threads import share

KERNEL_TYPES = (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.uint8))
SMALLEST_SCALE = 1e-140
_LARGEST_SUM = 1e305


def frozen(array: ndarray) -> ndarray:
    """A read-only view. Kernels get all inputs so, or each would be compiled for both kinds."""
    view = array.view(ndarray)
    view.flags.writeable = False
    return view


UNWEIGHTED = frozen(np.empty(0))


def check_unmasked(values: Any, name: str) -> None:
    """Refuse masked values, whose mask a conversion to an array would drop in silence."""
    is_list = isinstance(values, list | tuple)
    if is_list and any(isinstance(row, np.ma.MaskedArray) for row in values):
        values = np.ma.stack(values)
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        place = np.unravel_index(np.argmax(values.mask), values.shape)
        where = ", ".join(
            f"{axis} {at}" for axis, at in zip(("row", "column"), place, strict=False)
        )
        raise InputError(f"{name} contains a masked value in {where} (counted from 0)")


def as_rows(X: Any, name: str = "X", check: bool = True) -> ndarray:
    """A finite, C-ordered, read-only matrix; a view where the type is one of `KERNEL_TYPES`."""
    if type(X) is not ndarray:
        if hasattr(X, "tocsr") or hasattr(X, "take_points"):
            raise InputError(f"{name} is sparse, but must be a dense array here")
        check_unmasked(X, name)
        X = np.asarray(X)
    if X.ndim != 2:
        raise InputError(f"{name} must have rows and columns, but its shape is {X.shape}")
    if X.size == 0:
        raise InputError(f"{name} has no {'rows' if len(X) == 0 else 'columns'}")
    if X.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its type is {X.dtype}")
    dtype = X.dtype
    if dtype not in KERNEL_TYPES:
        fits = (kind for kind in KERNEL_TYPES[:0:-1] if np.can_cast(X.dtype, kind))
        dtype = next(fits, KERNEL_TYPES[0])
    X = np.ascontiguousarray(X, dtype)
    X = frozen(X if X.flags.aligned else X.copy())
    if check:
        check_values(X, name)
    return X


def check_values(X: ndarray, name: str = "X", first_row: int = 0) -> None:
    if X.dtype.kind == "f":
        flag = np.zeros(1, np.uint8)
        share(X.nbytes / 20, flag_unusable, X, flag)
        if flag[0]:
            raise InputError(_first_unusable(X, name, first_row))


def _first_unusable(X: ndarray, name: str, first_row: int) -> str:
    limit = np.float64(LARGEST_VALUE)
    row = int(np.argmin((X.max(axis=1) <= limit) & (X.min(axis=1) >= -limit)))
    column = int(np.argmin(np.abs(X[row]) <= limit))
    return unusable_value(name, X[row, column], first_row + row, column)


def unusable_value(name: str, value: float, row: int, column: int) -> str:
    what = f"{value:g}, beyond the limit of ±{LARGEST_VALUE:g},"
    what = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else what
    return f"{name} contains {what} in row {row}, column {column} (counted from 0)"


def check_magnitude(X: ndarray) -> None:
    """Refuse data so small that its squared distances would round to zero."""
    if abs(X.item(0)) >= SMALLEST_SCALE:  # nearly always so, and quick to see
        return
    for part in X[0], X:
        if (largest := max(float(part.max()), -float(part.min()))) >= SMALLEST_SCALE:
            return
    if largest:
        raise InputError(
            f"X's largest value in size is {largest:g}, below the limit of {SMALLEST_SCALE:g}: "
            "multiply it by a large number"
        )


def as_weights(weights: Any, n: int) -> ndarray:
    """Weights as kernels take them: float64, or `UNWEIGHTED` for None."""
    if weights is None or weights is UNWEIGHTED:
        return UNWEIGHTED
    check_unmasked(weights, "sample_weight")
    weights = np.asarray(weights, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n, weights)
    if weights.shape != (n,):
        raise InputError(f"sample_weight must have shape ({n},), one a row, not {weights.shape}")
    if not (usable := (weights >= 0) & (weights < np.inf)).all():
        row = int(np.argmin(usable))
        raise InputError(
            f"sample_weight must be finite and not negative: row {row} has {weights[row]}"
        )
    if not weights.any():
        raise InputError("sample_weight must contain at least one non-zero weight")
    if (heaviest := float(weights.max())) * n > _LARGEST_SUM:
        raise InputError(f"sample_weight reaches {heaviest:g}, so sums overflow: scale it down")
    return frozen(np.ascontiguousarray(weights))


def check_weighted_range(X: Any, weights: ndarray) -> None:
    """Refuse weights so far from 1 that a weighted sum of X's squares would leave float64."""
    if not len(weights) or 1e-10 < (heaviest := float(weights.max())) < 1e10:
        return
    largest = max(float(X.max()), -float(X.min())) or 1.0
    is_large = heaviest * largest**2 * X.size > _LARGEST_SUM
    if is_large or heaviest * min(largest, 1.0) ** 2 < 1 / _LARGEST_SUM:
        raise InputError(
            f"sample_weight reaches {heaviest:g} and X {largest:g}, so the weighted sums "
            + ("overflow: scale the weights down" if is_large else "vanish: scale the weights up")
        )


def near_one(weights: ndarray) -> tuple[ndarray, float]:
    """Weights that float32 can hold, and the power of two by which they were divided."""
    if not len(weights) or 1e-10 < (heaviest := float(weights.max())) < 1e10:
        return weights, 1.0
    unit = 2.0 ** (math.frexp(heaviest)[1] - 1)
    return frozen(weights / unit), unit


def as_seed(random_state: Any) -> Any:
    """What `numpy.random.default_rng` takes, from what scikit-learn takes.

    As there, None draws from the global generator, which `numpy.random.seed` sets.
    """
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return (random_state or np.random).randint(2**31, size=4)
    return random_state


def as_centres(centres: Any) -> ndarray:
    """A float64 copy."""
    return np.array(centres, dtype=np.float64, order="C")


def row_chunks(X: ndarray, elements: int = 1 << 20) -> list[slice]:
    """Stretches of rows that are small enough to copy."""
    step = max(1, elements // X.shape[1])
    return [slice(start, start + step) for start in range(0, len(X), step)]
