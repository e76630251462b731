"""The compiled loops of `guided`."""

import numpy as np
from numpy import ndarray

from ...kernels.jit import inlined, kernel
from ...kernels.simd import bits, fma, get, load, lowest_bit, put, splat, store

LANES = 16
QUERIES = 8


@inlined
def _offer(
    sums: ndarray, row: int, first: int, values: ndarray, found: ndarray, squared: ndarray
) -> None:
    """Insert those of a panel's distances that are below the row's largest so far."""
    start = row * found.shape[1]
    last = start + found.shape[1] - 1
    flags = bits(sums < get(squared, last))
    if flags:
        store(values, 0, sums)
    while flags:
        lane = lowest_bit(flags)
        flags &= flags - 1
        value, at = get(values, lane), last
        if value < get(squared, last):
            while at > start and value < get(squared, at - 1):
                put(squared, at, get(squared, at - 1))
                put(found, at, get(found, at - 1))
                at -= 1
            put(squared, at, value)
            put(found, at, first + lane)


@kernel
def find_nearest(rows: ndarray, panels: ndarray, found: ndarray, squared: ndarray) -> None:
    """Each row's nearest points in order, the first on ties. `squared` starts as infinity.

    The rows number a multiple of `QUERIES`, and `panels` is panels × columns × `LANES`.
    """
    d, values = rows.shape[1], np.empty(LANES, np.float32)
    for i in range(0, len(rows), QUERIES):
        for panel in range(len(panels)):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(panels, 0.0)
            for f in range(d):
                points, at = load(panels, (panel * d + f) * LANES), i * d + f
                g0, g1 = points - get(rows, at), points - get(rows, at + d)
                g2, g3 = points - get(rows, at + 2 * d), points - get(rows, at + 3 * d)
                g4, g5 = points - get(rows, at + 4 * d), points - get(rows, at + 5 * d)
                g6, g7 = points - get(rows, at + 6 * d), points - get(rows, at + 7 * d)
                s0, s1, s2, s3 = fma(g0, g0, s0), fma(g1, g1, s1), fma(g2, g2, s2), fma(g3, g3, s3)
                s4, s5, s6, s7 = fma(g4, g4, s4), fma(g5, g5, s5), fma(g6, g6, s6), fma(g7, g7, s7)
            first = panel * LANES
            _offer(s0, i, first, values, found, squared)
            _offer(s1, i + 1, first, values, found, squared)
            _offer(s2, i + 2, first, values, found, squared)
            _offer(s3, i + 3, first, values, found, squared)
            _offer(s4, i + 4, first, values, found, squared)
            _offer(s5, i + 5, first, values, found, squared)
            _offer(s6, i + 6, first, values, found, squared)
            _offer(s7, i + 7, first, values, found, squared)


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
