"""Passes over the rows that choose a search's next move."""

import numpy as np
from numpy import ndarray

from .jit import kernel
from .memory import zeros
from .simd import get, put


@kernel
def pick_rows(costs: ndarray, labels: ndarray, draws: ndarray) -> tuple[ndarray, ndarray]:
    """Each cluster's cost, and one of its rows drawn by cost from its number in [0, 1)."""
    k = len(draws)
    sums, left, rows = zeros(k, np.float64), zeros(k, np.float64), zeros(k, np.int64)
    for i in range(len(costs)):
        put(sums, get(labels, i), get(sums, get(labels, i)) + get(costs, i))
    for j in range(k):
        put(left, j, get(sums, j) * get(draws, j))
    for i in range(len(costs)):
        j = get(labels, i)
        if get(left, j) >= 0:
            put(rows, j, i)
            put(left, j, get(left, j) - get(costs, i))
    return sums, rows
