"""The float64 distance that defines every label and cost, and plain passes over the rows.

In all kernels, an empty `weights` array means that each row counts once.
"""

import numpy as np
from numpy import ndarray

from .jit import inlined, kernel
from .simd import fma, get, load8, minimum, put, splat, store, total
from .threads import claimed

LARGEST_VALUE = 1e140  # sums of squares stay finite


@inlined
def block_rows(d: int) -> int:
    """How many rows a thread claims at a time."""
    return 2048 if d < 32 else 512 if d < 4096 else 64


@inlined
def weight_of(weights: ndarray, i: int) -> float:
    return get(weights, i) if len(weights) else 1.0


@inlined
def squared_distance(X: ndarray, i: int, centres: ndarray, j: int) -> float:
    """Adds in NumPy's order (up to 128 columns), so that even near ties fall as they do there."""
    d = X.shape[1]
    row, centre, whole = i * d, j * d, d & -8
    result = 0.0
    if whole:
        sums = splat(centres, 0.0)
        for f in range(0, whole if d <= 128 else whole & 8, 8):
            step = load8(X, row + f, centres) - load8(centres, centre + f, centres)
            sums = sums + step * step
        if d > 128:
            others = splat(centres, 0.0)
            for f in range(whole & 8, whole, 16):
                step = load8(X, row + f, centres) - load8(centres, centre + f, centres)
                other = load8(X, row + f + 8, centres) - load8(centres, centre + f + 8, centres)
                sums, others = fma(step, step, sums), fma(other, other, others)
            sums = sums + others
        result = total(sums)
    f = whole
    while f < d:
        gap = get(X, row + f) - get(centres, centre + f)
        result += gap * gap
        f += 1
    return result


@inlined
def add_row(X: ndarray, i: int, weight: float, count: float, totals: ndarray, j: int) -> None:
    """A row of `totals` holds a cluster's weighted sums, then its weight, then its row count."""
    d = X.shape[1]
    row, at, whole = i * d, j * (d + 2), d & -8
    for f in range(0, whole, 8):
        store(totals, at + f, fma(load8(X, row + f, totals), weight, load8(totals, at + f, totals)))
    f = whole
    while f < d:
        put(totals, at + f, get(totals, at + f) + weight * get(X, row + f))
        f += 1
    put(totals, at + d, get(totals, at + d) + weight)
    put(totals, at + d + 1, get(totals, at + d + 1) + count)


@inlined
def add_rows(
    X: ndarray, weights: ndarray, labels: ndarray, start: int, stop: int, totals: ndarray, at: int
) -> None:
    """Add to the clusters' totals, which begin at row `at`. Negative labels are skipped."""
    for i in range(start, stop):
        label, weight = get(labels, i), weight_of(weights, i)
        if label >= 0 and weight > 0:
            add_row(X, i, weight, 1.0, totals, at + label)


@kernel
def sum_clusters(
    X: ndarray, weights: ndarray, labels: ndarray, parts: ndarray, tickets: ndarray
) -> None:
    """Fill `parts[p]` with the totals of the p-th stretch of rows."""
    n, count, k = len(X), len(parts), parts.shape[1]
    for part in claimed(tickets, count):
        add_rows(X, weights, labels, n * part // count, n * (part + 1) // count, parts, part * k)


@kernel
def sum_stretches(X: ndarray, rows: ndarray, ends: ndarray, totals: ndarray) -> None:
    """Fill `totals[s]` from the rows numbered `rows[ends[s - 1] : ends[s]]`."""
    for s in range(len(ends)):
        for at in range(get(ends, s - 1) if s else 0, get(ends, s)):
            add_row(X, get(rows, at), 1.0, 1.0, totals, s)


@kernel
def measure_own(
    X: ndarray, centres: ndarray, labels: ndarray, out: ndarray, tickets: ndarray
) -> None:
    size = block_rows(X.shape[1])
    for block in claimed(tickets, -(-len(X) // size)):
        start = block * size
        for i in range(start, minimum(start + size, len(X))):
            put(out, i, squared_distance(X, i, centres, np.int64(get(labels, i))))


@kernel
def measure_all(X: ndarray, centres: ndarray, out: ndarray, tickets: ndarray) -> None:
    size, k = block_rows(X.shape[1]), len(centres)
    for block in claimed(tickets, -(-len(X) // size)):
        start = block * size
        for i in range(start, minimum(start + size, len(X))):
            for j in range(k):
                put(out, i * k + j, squared_distance(X, i, centres, j))


@kernel
def find_distinct(X: ndarray, weights: ndarray, found: ndarray) -> int:
    """Put the numbers of the first distinct rows that have weight into `found`; count them."""
    count, d = 0, X.shape[1]
    for i in range(len(X)):
        is_new = weight_of(weights, i) > 0
        other = count - 1
        while is_new and other >= 0:
            f = 0
            while f < d and get(X, i * d + f) == get(X, get(found, other) * d + f):
                f += 1
            is_new = f < d
            other -= 1
        if is_new:
            put(found, count, i)
            count += 1
            if count == len(found):
                break
    return count


@kernel
def flag_unusable(X: ndarray, flag: ndarray, tickets: ndarray) -> None:
    """Set `flag[0]` if a value is NaN, infinite or too large to square."""
    size = 1 << 16
    for block in claimed(tickets, -(-X.size // size)):
        start = block * size
        usable = True
        for at in range(start, minimum(start + size, X.size)):
            usable &= abs(get(X, at)) <= LARGEST_VALUE
        if not usable:
            put(flag, 0, 1)
