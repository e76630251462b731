"""Robust means of sorted values, for every α at once."""

import numpy as np
from numpy import ndarray

from .jit import kernel, routine
from .simd import bits, get, load, lowest_bit, minimum, put, smallest, splat, store


@kernel
def gather_columns(X: ndarray, rows: ndarray, first: int, out: ndarray) -> None:
    """`out[c, r] = X[rows[r], first + c]`, in strips that stay in the cache."""
    (count, m), d = out.shape, X.shape[1]
    for strip in range(0, m, 16):
        for c in range(count):
            for r in range(strip, minimum(strip + 16, m)):
                put(out, c * m + r, get(X, get(rows, r) * d + first + c))


@routine
def _sum_outwards(values: ndarray, c: int, sums: ndarray, squares: ndarray) -> float:
    """Return the median. Prefix sums start there, so that outliers can't spoil them."""
    m = values.shape[1]
    middle = m // 2
    median = np.float64(get(values, c * m + middle))
    above = above_squared = below = below_squared = 0.0
    put(sums, middle, 0.0)
    put(squares, middle, 0.0)
    for step in range(m - middle):
        value = get(values, c * m + middle + step) - median
        above, above_squared = above + value, above_squared + value * value
        put(sums, middle + step + 1, above)
        put(squares, middle + step + 1, above_squared)
        if step < middle:
            value = get(values, c * m + middle - step - 1) - median
            below, below_squared = below - value, below_squared - value * value
            put(sums, middle - step - 1, below)
            put(squares, middle - step - 1, below_squared)
    return median


@routine
def _first_least(scores: ndarray, count: int) -> int:
    store(scores, count, splat(scores, np.inf))
    least = load(scores, 0)
    for at in range(8, count, 8):
        least = minimum(load(scores, at), least)
    target = smallest(least)
    for at in range(0, count, 8):
        found = bits(load(scores, at) > target) ^ 0xFF
        if found:
            return at + lowest_bit(found)
    return 0


@kernel
def tightest_window_means(values: ndarray, sizes: ndarray, out: ndarray) -> None:
    """`out[a, c]`: the mean of the `sizes[a]` adjacent values of row c with least squared error."""
    count, m = values.shape
    sums, squares, scores = np.empty(m + 1), np.empty(m + 1), np.empty(m + 9)
    for c in range(count):
        median = _sum_outwards(values, c, sums, squares)
        for a in range(len(sizes)):
            size = get(sizes, a)
            for at in range(m - size + 1):
                inside = get(sums, at + size) - get(sums, at)
                put(
                    scores,
                    at,
                    size * (get(squares, at + size) - get(squares, at)) - inside * inside,
                )
            at = _first_least(scores, m - size + 1)
            put(out, a * count + c, median + (get(sums, at + size) - get(sums, at)) / size)


@routine
def _count_below(values: ndarray, c: int, limit: float, or_equal: bool) -> int:
    low, high = 0, values.shape[1]
    while low < high:
        middle = (low + high) // 2
        value = get(values, c * values.shape[1] + middle)
        below = (value < limit) | (or_equal & (value == limit))
        low, high = (middle + 1, high) if below else (low, middle)
    return low


@kernel
def shortest_interval_means(guides: ndarray, values: ndarray, sizes: ndarray, out: ndarray) -> None:
    """`out[a, c]`: the mean of row c's values in the shortest span of `sizes[a]` of its guides.

    Where no value lies in it, the mean of those guides.
    """
    (count, m), n = guides.shape, values.shape[1]
    sums, squares, scores = np.empty(n + 1), np.empty(n + 1), np.empty(m + 9)
    for c in range(count):
        median = _sum_outwards(values, c, sums, squares)
        for a in range(len(sizes)):
            size = get(sizes, a)
            for at in range(m - size + 1):
                high = np.float64(get(guides, c * m + at + size - 1))
                put(scores, at, high - get(guides, c * m + at))
            at = c * m + _first_least(scores, m - size + 1)
            low, high = np.float64(get(guides, at)), np.float64(get(guides, at + size - 1))
            first, last = _count_below(values, c, low, False), _count_below(values, c, high, True)
            if last > first:
                mean = median + (get(sums, last) - get(sums, first)) / (last - first)
            else:
                mean = low
                for other in range(at, at + size):
                    mean += (get(guides, other) - low) / size
            put(out, a * count + c, mean)
