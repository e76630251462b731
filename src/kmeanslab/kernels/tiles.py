"""Distances from a tile of rows to all centres, one row in each vector lane.

Hard assignment runs this in float32, as a filter: each distance comes with a proven error bound,
and a row whose two nearest centres lie within that bound is decided by `exact.two_nearest`. The
differences are taken directly, since ‖x‖² − 2x·c + ‖c‖² cancels far from the origin.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, two_nearest
from .jit import inlined, kernel, routine
from .simd import (
    Vector,
    bits,
    fma,
    get,
    load,
    load8,
    lowest_bit,
    maximum,
    minimum,
    put,
    splat,
    sqrt,
    store,
    total,
    transpose,
    where,
)
from .threads import claimed

LANES = 16  # rows in a float32 tile
ROUNDING = 2.0**-24
# Bounds are float32, in a frame's units. These keep them on the safe side of rounding and overflow.
UP, DOWN = np.float32(1 + 4 * ROUNDING), np.float32(1 - 4 * ROUNDING)
TINY, HUGE = np.float32(1e-16), np.float32(1e18)


class Frame(NamedTuple):
    """Centres, shifted and scaled so that float32 holds them well. Rows get the same treatment."""

    origin: ndarray
    points: ndarray  # (centres - origin) * scale, padded to a multiple of 4 rows
    numbers: ndarray  # indexed by the names below


SCALE, RELATIVE_ERROR, ABSOLUTE_ERROR = range(3)


def empty_frame(X: ndarray, k: int) -> Frame:
    d = X.shape[1]
    origin = np.empty(d, np.float64 if X.itemsize == 8 else np.float32)
    return Frame(origin, np.zeros((-(-k // 4) * 4, d), np.float32), np.empty(3))


@kernel
def centre_frame(centres: ndarray, frame: Frame) -> None:
    """Choose the origin and the scale, a power of two, and place the centres."""
    k, d = centres.shape
    spread, limit = 0.0, 100 if frame.origin.itemsize == 4 else 500
    for f in range(d):
        mean = 0.0
        for j in range(k):
            mean += get(centres, j * d + f) / k
        put(frame.origin, f, mean)
        for j in range(k):
            spread = maximum(spread, abs(get(centres, j * d + f) - get(frame.origin, f)))
    exponent = math.frexp(spread)[1]
    put(frame.numbers, SCALE, math.ldexp(1.0, -maximum(-limit, minimum(exponent, limit))))
    put(frame.numbers, RELATIVE_ERROR, math.expm1((d / 2 + 16) * ROUNDING))
    place_centres(centres, frame)


@routine
def place_centres(centres: ndarray, frame: Frame) -> None:
    k, d = centres.shape
    scale, reach = get(frame.numbers, SCALE), 0.0
    for j in range(k):
        for f in range(d):
            put(frame.points, j * d + f, (get(centres, j * d + f) - get(frame.origin, f)) * scale)
        squares, whole = splat(centres, 0.0), d & -8
        for f in range(0, whole, 8):
            point = load8(frame.points, j * d + f, centres)
            squares = fma(point, point, squares)
        norm = total(squares)
        for f in range(whole, d):
            norm += np.float64(get(frame.points, j * d + f)) ** 2
        reach = maximum(reach, norm)
    # Rounding moves a row and a centre by ROUNDING times their norms, and the row's norm is at most
    # the centre's plus the distance, which the relative error covers.
    put(frame.numbers, ABSOLUTE_ERROR, 3 * ROUNDING * math.sqrt(reach) + TINY)


@inlined
def row_work(d: int, k: int) -> float:
    """Roughly, the nanoseconds that scanning one row takes."""
    return 6 + 0.15 * k + 0.03 * d * (k + 4)


@inlined
def upper_bound(squared: float, scale: float) -> np.float32:
    return np.float32(math.sqrt(squared) * scale) * UP + TINY


@inlined
def lower_bound(squared: float, scale: float) -> np.float32:
    return np.float32(minimum(math.sqrt(squared) * scale, HUGE)) * DOWN - TINY


@routine
def fill_tile(X: ndarray, rows: ndarray, first: int, frame: Frame, tile: ndarray) -> None:
    """Copy the rows numbered from `rows[first]` on into the frame, one to a column of `tile`."""
    d, lanes = X.shape[1], 64 // tile.itemsize
    origin, scale, whole = frame.origin, get(frame.numbers, SCALE), d & -8
    for half in range(0, lanes, 8):
        for f in range(0, whole, 8):
            shift = load8(origin, f, origin)
            for r in range(8):
                values = load8(X, get(rows, first + half + r) * d + f, origin)
                store(tile, (f + r) * lanes + half, (values - shift) * scale)
            transpose(tile, f * lanes + half, lanes)
    for f in range(whole, d):
        for r in range(lanes):
            value = get(X, get(rows, first + r) * d + f) - get(origin, f)
            put(tile, f * lanes + r, value * scale)


@routine
def tile_distances(tile: ndarray, points: ndarray, out: ndarray) -> None:
    """`out[j, r]` is the squared distance from point j to the tile's row r."""
    d, lanes = points.shape[1], 64 // tile.itemsize
    for j in range(0, len(points), 4):
        sum0 = sum1 = sum2 = sum3 = splat(tile, 0.0)
        for f in range(d):
            column, at = load(tile, f * lanes), j * d + f
            gap0, gap1 = column - get(points, at), column - get(points, at + d)
            gap2, gap3 = column - get(points, at + 2 * d), column - get(points, at + 3 * d)
            sum0, sum1 = fma(gap0, gap0, sum0), fma(gap1, gap1, sum1)
            sum2, sum3 = fma(gap2, gap2, sum2), fma(gap3, gap3, sum3)
        store(out, j * lanes, sum0)
        store(out, (j + 1) * lanes, sum1)
        store(out, (j + 2) * lanes, sum2)
        store(out, (j + 3) * lanes, sum3)


@inlined
def at_least(squared: Vector, frame: Frame) -> Vector:
    """The least that a distance can be, given the filter's figure for its square."""
    relative, absolute = get(frame.numbers, RELATIVE_ERROR), get(frame.numbers, ABSOLUTE_ERROR)
    return minimum(sqrt(squared), HUGE) * (1 - relative) - absolute


class Workspace(NamedTuple):
    """One thread's scratch arrays."""

    rows: ndarray  # the numbers of a block's rows that need work
    tile: ndarray
    distances: ndarray
    verdict: ndarray  # for each row of the tile: its label, upper bound and lower bound


@kernel
def new_workspace(points: ndarray) -> Workspace:
    k, d = points.shape
    return Workspace(
        np.empty(block_rows(d) + LANES, np.int64),
        np.empty(d * LANES, np.float32),
        np.empty((k + 16) * LANES, np.float32),
        np.empty(3 * LANES, np.float32),
    )


@inlined
def pad_rows(rows: ndarray, count: int) -> None:
    """Repeat the last row, so that the last tile is full."""
    if count:
        for r in range(LANES):
            put(rows, count + r, get(rows, count - 1))


@routine
def judge_tile(X: ndarray, first: int, centres: ndarray, frame: Frame, space: Workspace) -> None:
    """Give the exact verdict on the 16 rows numbered from `space.rows[first]` on."""
    fill_tile(X, space.rows, first, frame, space.tile)
    tile_distances(space.tile, frame.points, space.distances)
    verdict = space.verdict
    best = second = splat(verdict, np.inf)
    label = index = splat(verdict, 0.0)
    for j in range(len(centres)):
        distance = load(space.distances, j * LANES)
        label = where(distance < best, index, label)
        second = minimum(second, maximum(best, distance))
        best = minimum(distance, best)
        index = index + 1.0
    upper = sqrt(best) * (1 + get(frame.numbers, RELATIVE_ERROR))
    upper, lower = upper + get(frame.numbers, ABSOLUTE_ERROR), at_least(second, frame)
    store(verdict, 0, label)
    store(verdict, LANES, upper)
    store(verdict, 2 * LANES, lower)
    doubtful = ~bits(upper < lower) & 0xFFFF
    while doubtful:
        r = lowest_bit(doubtful)
        doubtful &= doubtful - 1
        nearest, near, far = two_nearest(X, get(space.rows, first + r), centres)
        put(verdict, r, nearest)
        put(verdict, LANES + r, upper_bound(near, get(frame.numbers, SCALE)))
        put(verdict, 2 * LANES + r, lower_bound(far, get(frame.numbers, SCALE)))


@kernel
def label_rows(
    X: ndarray, centres: ndarray, frame: Frame, labels: ndarray, tickets: ndarray
) -> None:
    space, size = new_workspace(frame.points), block_rows(X.shape[1])
    for block in claimed(tickets, -(-len(X) // size)):
        start = block * size
        count = minimum(size, len(X) - start)
        for r in range(count):
            put(space.rows, r, start + r)
        pad_rows(space.rows, count)
        for first in range(0, count, LANES):
            judge_tile(X, first, centres, frame, space)
            for r in range(minimum(LANES, count - first)):
                put(labels, start + first + r, get(space.verdict, r))
