"""Fill in missing values."""

import numpy as np


def fill_missing(X: np.ndarray, method: str) -> np.ndarray:
    """A copy of `X` with each NaN replaced by its column's "mean" or "median"."""
    average = getattr(np, method)
    filled = np.array(X, dtype=np.float64)
    for column in filled.T:
        absent = np.isnan(column)
        if absent.any():
            column[absent] = 0.0 if absent.all() else average(column[~absent])
    return filled
