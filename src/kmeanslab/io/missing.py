"""Fill in missing values."""

import numpy as np


def fill_value(column: np.ndarray, method: str) -> float:
    """The "mean" or "median" of the values that are not NaN, or 0 if there are none."""
    present = column[~np.isnan(column)]
    return float(getattr(np, method)(present)) if len(present) else 0.0


def fill_missing(X: np.ndarray, method: str) -> np.ndarray:
    """A copy of `X` with each NaN replaced by its column's "mean" or "median"."""
    filled = np.array(X, dtype=np.float64)
    for column in filled.T:
        absent = np.isnan(column)
        if absent.any():
            column[absent] = fill_value(column, method)
    return filled
