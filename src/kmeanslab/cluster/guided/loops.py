"""The compiled loops of `guided`."""

import numpy as np
from numpy import ndarray

from ...kernels.jit import inlined, kernel, routine
from ...kernels.simd import (
    bits,
    count_bits,
    fma,
    get,
    load,
    lowest_bit,
    maximum,
    minimum,
    put,
    splat,
    store,
)

LANES = 16
QUERIES = 4  # rows that are measured together; the sums of more would not fit the registers of AVX2
SPAN = 4 * LANES  # the points in a leaf
FIRST_LEAVES = 4  # that give a first bound on the distances


@routine
def _measure(
    rows: ndarray, first: int, panels: ndarray, leaves: ndarray, squared: ndarray, known: int
) -> None:
    """The squared distances from `QUERIES` rows to the leaves' points, after the `known` leaves."""
    d, width = rows.shape[1], squared.shape[1]
    for place in range(4 * known, 4 * len(leaves)):
        panel = 4 * get(leaves, place >> 2) + (place & 3)
        s0 = s1 = s2 = s3 = splat(panels, 0.0)
        for f in range(d):
            points, at = load(panels, (panel * d + f) * LANES), first * d + f
            g0, g1 = points - get(rows, at), points - get(rows, at + d)
            g2, g3 = points - get(rows, at + 2 * d), points - get(rows, at + 3 * d)
            s0, s1, s2, s3 = fma(g0, g0, s0), fma(g1, g1, s1), fma(g2, g2, s2), fma(g3, g3, s3)
        for row, sums in enumerate((s0, s1, s2, s3)):
            store(squared, row * width + place * LANES, sums)


@inlined
def _count_below(values: ndarray, size: int, value: np.float32) -> int:
    count = 0
    for at in range(0, size, LANES):
        count += count_bits(bits(load(values, at) < value))
    return count


@routine
def _bound(squared: ndarray, size: int, count: int, least: ndarray) -> np.float32:
    """A value that `count` distances don't exceed, and few more: from the minima of 64 groups."""
    for lane in range(0, SPAN, LANES):
        low = splat(squared, np.inf)
        for at in range(lane, size, SPAN):
            low = minimum(load(squared, at), low)
        store(least, lane, low)
    bound = np.float32(0)
    for group in range(SPAN):
        value = get(least, group)
        bound = max(bound, value if _count_below(least, SPAN, value) < count else bound)
    return bound


@routine
def _measure_boxes(rows: ndarray, row: int, boxes: ndarray, gaps: ndarray) -> None:
    """A row's squared distance to each leaf's box.

    It is rounded as in `_measure`, so it never exceeds the distance to a point in the box.
    """
    d, zeros = rows.shape[1], splat(boxes, 0.0)
    for panel in range(len(boxes)):
        sums = zeros
        for f in range(d):
            at, value = (panel * d + f) * 2 * LANES, get(rows, row * d + f)
            gap = maximum(load(boxes, at) - value, zeros - (load(boxes, at + LANES) - value))
            gap = maximum(gap, zeros)
            sums = fma(gap, gap, sums)
        store(gaps, panel * LANES, sums)


@inlined
def _least_at(values: ndarray, size: int) -> int:
    best, least = 0, get(values, 0)
    for at in range(1, size):
        if get(values, at) < least:
            best, least = at, get(values, at)
    return best


@kernel
def find_homes(rows: ndarray, boxes: ndarray, homes: ndarray) -> None:
    """Each row's nearest leaf."""
    gaps = np.empty(len(boxes) * LANES, np.float32)
    for row in range(len(rows)):
        _measure_boxes(rows, row, boxes, gaps)
        homes[row] = _least_at(gaps, len(gaps))


@routine
def _select(
    squared: ndarray, leaves: ndarray, numbers: ndarray, bound: np.float32, best: ndarray
) -> None:
    """Insert the points within the bound into `best`, sorted by distance and then by number."""
    patterns = squared.view(np.int32)  # those of positive floats sort as the floats do
    kept = 0
    for place in range(len(leaves)):
        flags = 0
        for lane in range(0, SPAN, LANES):
            flags |= (bits(load(squared, place * SPAN + lane) > bound) ^ 0xFFFF) << lane
        while flags:
            point = lowest_bit(flags)
            flags &= flags - 1
            key = np.int64(get(patterns, place * SPAN + point)) << 32
            key |= get(numbers, get(leaves, place) * SPAN + point)
            at = kept
            while at and key < get(best, at - 1):
                put(best, at, get(best, at - 1))
                at -= 1
            put(best, at, key)
            kept = min(kept + 1, len(best) - 1)  # the last place is for what falls out


@kernel
def find_nearest(
    rows: ndarray, panels: ndarray, numbers: ndarray, boxes: ndarray, found: ndarray
) -> None:
    """Each row's nearest points in order, the lowest number on ties; at most `SPAN` of them.

    The arrays are those of a `Leaves`, and the rows number a multiple of `QUERIES`. Rows that are
    measured together skip the leaves that none of them needs, so they should lie close together.
    """
    size, count = len(numbers) // SPAN, found.shape[1]
    squared = np.empty((QUERIES, len(numbers) + LANES), np.float32)  # spare ones shift cache sets
    gaps = np.empty((QUERIES, len(boxes) * LANES), np.float32)
    totals, least = np.empty(size, np.float32), np.empty(SPAN, np.float32)
    leaves, needed = np.empty(size, np.int64), np.empty(size, np.bool_)
    best = np.zeros(count + 1, np.int64)
    for first in range(0, len(rows), QUERIES):
        totals[:] = 0
        for row in range(QUERIES):
            _measure_boxes(rows, first + row, boxes, gaps[row])
            for leaf in range(size):
                totals[leaf] += gaps[row, leaf]
        used = min(FIRST_LEAVES, size)
        for place in range(used):
            leaves[place] = _least_at(totals, size)
            totals[leaves[place]] = np.inf
        _measure(rows, first, panels, leaves[:used], squared, np.int64(0))

        needed[:] = False
        for row in range(QUERIES):
            bound = _bound(squared[row], used * SPAN, count, least)
            for leaf in range(size):
                needed[leaf] |= gaps[row, leaf] <= bound
        known = used
        for leaf in range(size):
            if needed[leaf] and totals[leaf] < np.inf:
                leaves[used] = leaf
                used += 1
        _measure(rows, first, panels, leaves[:used], squared, known)

        for row in range(QUERIES):
            bound = _bound(squared[row], used * SPAN, count, least)
            _select(squared[row], leaves[:used], numbers, bound, best)
            for rank in range(count):
                found[first + row, rank] = best[rank] & 0xFFFFFFFF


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
