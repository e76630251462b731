"""The compiled loops of `guided`."""

import numpy as np
from numpy import ndarray

from ...kernels.jit import inlined, kernel, routine
from ...kernels.simd import bits, count_bits, fma, get, load, lowest_bit, minimum, put, splat, store

LANES = 16
QUERIES = 8  # rows that are measured together
SPAN = 4 * LANES  # the points number a multiple of this


@routine
def _measure(rows: ndarray, first: int, panels: ndarray, squared: ndarray) -> None:
    d, width = rows.shape[1], squared.shape[1]
    for panel in range(len(panels)):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(panels, 0.0)
        for f in range(d):
            points, at = load(panels, (panel * d + f) * LANES), first * d + f
            g0, g1 = points - get(rows, at), points - get(rows, at + d)
            g2, g3 = points - get(rows, at + 2 * d), points - get(rows, at + 3 * d)
            g4, g5 = points - get(rows, at + 4 * d), points - get(rows, at + 5 * d)
            g6, g7 = points - get(rows, at + 6 * d), points - get(rows, at + 7 * d)
            s0, s1, s2, s3 = fma(g0, g0, s0), fma(g1, g1, s1), fma(g2, g2, s2), fma(g3, g3, s3)
            s4, s5, s6, s7 = fma(g4, g4, s4), fma(g5, g5, s5), fma(g6, g6, s6), fma(g7, g7, s7)
        for row, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
            store(squared, row * width + panel * LANES, sums)


@inlined
def _count_below(values: ndarray, size: int, value: np.float32) -> int:
    count = 0
    for at in range(0, size, LANES):
        count += count_bits(bits(load(values, at) < value))
    return count


@routine
def _bound(squared: ndarray, start: int, size: int, count: int, least: ndarray) -> np.float32:
    """A value that `count` distances don't exceed, and few more: from the minima of 64 groups."""
    for lane in range(0, SPAN, LANES):
        low = splat(squared, np.inf)
        for at in range(start + lane, start + size, SPAN):
            low = minimum(load(squared, at), low)
        store(least, lane, low)
    bound = np.float32(0)
    for group in range(SPAN):
        value = get(least, group)
        bound = max(bound, value if _count_below(least, SPAN, value) < count else bound)
    return bound


@kernel
def find_nearest(rows: ndarray, panels: ndarray, found: ndarray) -> None:
    """Each row's nearest points in order, the first on ties; at most `SPAN` of them.

    The rows number a multiple of `QUERIES`, and `panels` is panels × columns × `LANES`.
    """
    size, count = len(panels) * LANES, found.shape[1]
    squared = np.empty((QUERIES, size + LANES), np.float32)  # the spare ones shift the cache sets
    values, numbers = np.empty(size + LANES, np.float32), np.empty(size, np.int32)
    taken = np.empty(count, np.int64)
    for first in range(0, len(rows), QUERIES):
        _measure(rows, first, panels, squared)
        for row in range(QUERIES):
            start, kept, equal = row * squared.shape[1], 0, 0
            bound = _bound(squared, start, size, count, values)
            for at in range(0, size, SPAN):
                flags = 0
                for lane in range(0, SPAN, LANES):
                    flags |= (bits(load(squared, start + at + lane) > bound) ^ 0xFFFF) << lane
                while flags:
                    point = at + lowest_bit(flags)
                    flags &= flags - 1
                    put(values, kept, get(squared, start + point))
                    put(numbers, kept, point)
                    is_equal = get(values, kept) == bound
                    equal += is_equal
                    kept += not is_equal or equal <= count  # thousands of copies may tie
            store(values, kept, splat(values, np.inf))
            taken[:] = 0
            for candidate in range(kept):
                rank = _count_below(values, kept, get(values, candidate))
                if rank < count and rank + get(taken, rank) < count:
                    found[first + row, rank + get(taken, rank)] = get(numbers, candidate)
                    put(taken, rank, get(taken, rank) + 1)


@kernel
def count_votes(
    found: ndarray, labels: ndarray, weights: ndarray, fading: ndarray, votes: ndarray
) -> None:
    """`votes[scale, label, row]` gets the label's share among the row's neighbours."""
    for i in range(len(found)):
        for scale in range(len(fading)):
            total = 1e-300
            for rank in range(found.shape[1]):
                total += fading[scale, rank] * weights[found[i, rank]]
            for rank in range(found.shape[1]):
                j = found[i, rank]
                votes[scale, labels[j], i] += fading[scale, rank] * weights[j] / total


@kernel
def hash_rows(bits_of: ndarray, hashes: ndarray) -> None:
    """A 64-bit hash of each row of uint64."""
    for i in range(len(bits_of)):
        state = np.uint64(0)
        for f in range(bits_of.shape[1]):
            state = (state ^ bits_of[i, f]) + np.uint64(0x9E3779B97F4A7C15)
            state = (state ^ (state >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
            state ^= state >> np.uint64(29)
        hashes[i] = state
