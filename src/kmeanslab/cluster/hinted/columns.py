"""For methods that treat each coordinate alone: a class's columns, sorted a few at a time."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from ...kernels.threads import share_each
from ...kernels.windows import gather_columns

# From a class's number and a function that sorts the columns of any rows, to α × columns.
Estimator = Callable[[int, Callable[[ndarray], ndarray]], ndarray]


def by_columns(X: ndarray, classes: list[ndarray], grid_size: int, estimator: Estimator) -> ndarray:
    """Estimates of shape α × classes × columns; NaN for a class with no rows."""
    d = X.shape[1]
    estimates = np.full((grid_size, max(len(classes), 1), d), np.nan)
    sortable = np.float64 if X.itemsize == 8 else np.float32  # NumPy sorts these with vectors

    def estimate(task: tuple[int, int, int]) -> None:
        hint, first, last = task

        def sorted_columns(rows: ndarray) -> ndarray:
            values = np.empty((last - first, len(rows)), sortable)
            gather_columns(X, rows, first, values)
            values.sort(axis=1)
            return values

        estimates[:, hint, first:last] = estimator(hint, sorted_columns)

    tasks = []
    for hint, rows in enumerate(classes):
        if len(rows):
            # Enough columns to use whole cache lines, unless that takes too much memory.
            step = max((1 << 17) // len(rows), min(16, (1 << 22) // len(rows)), 1)
            tasks += [(hint, first, min(first + step, d)) for first in range(0, d, step)]
    # Short tasks would spend their time waiting for the GIL.
    share_each(12 * X.size * (X.size > 20_000 * len(tasks)), estimate, tasks)
    return estimates
