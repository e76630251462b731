"""Distances from a tile of rows to all centres, one row in each vector lane.

Hard assignment runs this on the grid or in float32, as a filter. Each distance has a proven error
bound, and a row whose two nearest centres lie within that bound is decided in float64.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, squared_distance
from .frame import (
    GRID_ERROR,
    HUGE,
    SCALE,
    UP,
    Frame,
    aligned_zeros,
    at_least,
    at_most,
    error_of,
    lower_bound,
    upper_bound,
)
from .grid import grid_distances
from .jit import inlined, kernel, routine
from .memory import empty
from .simd import (
    bits,
    count_bits,
    fma,
    gather_column,
    get,
    load,
    load8,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    put,
    splat,
    store,
    transpose,
    where,
)
from .threads import claimed

LANES = 16  # rows in a float32 tile
_FINE = 50  # the grid suits rows whose second centre is at least this many errors away


class Workspace(NamedTuple):
    """One thread's scratch arrays."""

    rows: ndarray  # the numbers of a block's rows that need work
    flags: ndarray  # a bit for each row of the block
    tile: ndarray
    distances: ndarray
    verdict: ndarray  # for each row of the tile: its label, upper bound and lower bound
    exact: ndarray  # the same rows' two least distances in float64
    rounded: ndarray  # the rows on the grid
    pairs: ndarray  # and as a tile


@kernel
def new_workspace(frame: Frame) -> Workspace:
    points = frame.points
    k, width = points.shape
    size = block_rows(0)
    return Workspace(
        empty(size + LANES, np.int64),
        empty(maximum(size // 64, k + 16), np.int64),
        aligned_zeros(width, LANES, points),
        aligned_zeros(k + 16, LANES, points),
        empty(4 * LANES, np.float32),
        empty(2 * LANES, np.float64),
        empty((LANES, frame.centres.shape[1]), np.int32),
        empty((frame.centres.shape[1], LANES), np.int32),
    )


@inlined
def row_work(d: int, k: int) -> float:
    """Roughly, the nanoseconds that scanning one row takes."""
    return 6 + 0.2 * k + 0.02 * d * (k + 12)


@inlined
def list_flagged(start: int, stop: int, space: Workspace) -> int:
    """Turn the flags of the rows from `start` to `stop` into `space.rows`, and count them."""
    count = 0
    for first in range(start, stop, 64):
        flags = get(space.flags, (first - start) >> 6)
        if stop - first < 64:
            flags &= (1 << (stop - first)) - 1
        while flags:
            put(space.rows, count, first + lowest_bit(flags))
            flags &= flags - 1
            count += 1
    return count


@inlined
def pad_rows(rows: ndarray, count: int) -> None:
    """Repeat the last row, so that the last tile is full."""
    if count:
        last = get(rows, count - 1)
        for r in range(LANES):
            put(rows, count + r, last)


@inlined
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
            values = gather_column(X, rows, first + half, f, origin)
            store(tile, f * lanes + half, (values - get(origin, f)) * scale)


@inlined
def tile_distances(tile: ndarray, d: int, points: ndarray, out: ndarray) -> None:
    """`out[j, r]` is the squared distance from point j to the tile's row r."""
    width, lanes = points.shape[1], 64 // tile.itemsize
    for j in range(0, len(points), 4):
        sum0 = sum1 = sum2 = sum3 = splat(tile, 0.0)
        for f in range(d):
            column, at = load(tile, f * lanes), j * width + f
            gap0, gap1 = column - get(points, at), column - get(points, at + width)
            gap2, gap3 = column - get(points, at + 2 * width), column - get(points, at + 3 * width)
            sum0, sum1 = fma(gap0, gap0, sum0), fma(gap1, gap1, sum1)
            sum2, sum3 = fma(gap2, gap2, sum2), fma(gap3, gap3, sum3)
        store(out, j * lanes, sum0)
        store(out, (j + 1) * lanes, sum1)
        store(out, (j + 2) * lanes, sum2)
        store(out, (j + 3) * lanes, sum3)


@inlined
def _two_least(distances: ndarray, k: int) -> tuple[Any, Any, Any]:
    best = second = splat(distances, np.inf)
    label = index = splat(distances, 0.0)
    for j in range(k):
        distance = load(distances, j * LANES)
        label = where(distance < best, index, label)
        second = minimum(second, maximum(best, distance))
        best = minimum(distance, best)
        index = index + 1.0
    return label, best, second


@routine
def _decide_exactly(
    X: ndarray,
    first: int,
    doubtful: int,
    centres: ndarray,
    error: tuple[np.float32, np.float32],
    frame: Frame,
    space: Workspace,
) -> None:
    """Measure the doubtful rows in float64, against those centres that the filter leaves open."""
    distances, verdict, exact = space.distances, space.verdict, space.exact
    reach = (load(verdict, LANES) + error[1]) * (UP / (1 - error[0]))
    reach, closed = where(reach < HUGE, reach * reach * UP, np.inf), splat(verdict, np.inf)
    for r in range(2 * LANES):
        put(exact, r, np.inf)
    for j in range(len(centres)):
        is_closed = load(distances, j * LANES) > reach
        closed = where(is_closed, minimum(load(distances, j * LANES), closed), closed)
        lanes = doubtful & ~bits(is_closed)
        while lanes:
            r = lowest_bit(lanes)
            lanes &= lanes - 1
            distance = squared_distance(X, get(space.rows, first + r), centres, j)
            put(exact, LANES + r, minimum(maximum(distance, get(exact, r)), get(exact, LANES + r)))
            if distance < get(exact, r):
                put(exact, r, distance)
                put(verdict, r, j)
    store(verdict, 3 * LANES, at_least(closed, error))
    for r in range(LANES):
        if doubtful >> r & 1:
            put(verdict, LANES + r, upper_bound(get(exact, r), frame))
            lower = lower_bound(get(exact, LANES + r), frame)
            put(verdict, 2 * LANES + r, minimum(lower, get(verdict, 3 * LANES + r)))


@inlined
def has_grid(frame: Frame) -> bool:
    return get(frame.numbers, GRID_ERROR) > 0


@inlined
def judge_tile(
    X: ndarray,
    first: int,
    count: int,
    centres: ndarray,
    frame: Frame,
    space: Workspace,
    tries_grid: bool,
) -> tuple[bool, tuple[np.float32, np.float32]]:
    """Give the exact verdict on the 16 rows from `space.rows[first]` on, of `count` in all.

    Return whether the grid is still worth trying, and the error of `space.distances`.
    """
    d, k, tile, distances = X.shape[1], len(centres), space.tile, space.distances
    width = frame.rows.shape[1] if tries_grid else 0
    for c in range(first + LANES, minimum(first + 2 * LANES, count) if d >= 8 else 0):
        for f in range(0, minimum(width, 64), 16):
            prefetch(frame.rows, get(space.rows, c) * width + f)
        for f in range(0, 0 if width else minimum(d, 256 // X.itemsize), 64 // X.itemsize):
            prefetch(X, get(space.rows, c) * d + f)
    relative, absolute = error_of(frame)
    is_rough = tries_grid and grid_distances(
        X, space.rows, first, k, frame, space.rounded, space.pairs, tile, distances
    )
    if is_rough:
        absolute += np.float32(get(frame.numbers, GRID_ERROR))
    else:
        fill_tile(X, space.rows, first, frame, tile)
        tile_distances(tile, d, frame.points, distances)
    label, best, second = _two_least(distances, k)
    error = relative, absolute
    upper, lower = at_most(best, error), at_least(second, error)
    store(space.verdict, 0, label)
    store(space.verdict, LANES, upper)
    store(space.verdict, 2 * LANES, lower)
    doubtful = bits(upper < lower) ^ 0xFFFF
    if doubtful:
        _decide_exactly(X, first, doubtful, centres, error, frame, space)
    # Beside far rows, the grid is too coarse for the others.
    is_coarse = count_bits(bits(lower < _FINE * absolute)) > LANES // 4
    return tries_grid and not (is_rough and is_coarse), error


@routine
def _label_block(
    X: ndarray,
    start: int,
    count: int,
    centres: ndarray,
    frame: Frame,
    labels: ndarray,
    space: Workspace,
    overflowed: ndarray,
) -> None:
    for r in range(count):
        put(space.rows, r, start + r)
    pad_rows(space.rows, count)
    tries_grid = has_grid(frame)
    for first in range(0, count, LANES):
        tries_grid, _ = judge_tile(X, first, count, centres, frame, space, tries_grid)
        for r in range(minimum(LANES, count - first)):
            put(labels, start + first + r, get(space.verdict, r))
        if bits(load(space.verdict, LANES) < np.inf) != 0xFFFF:
            put(overflowed, 0, 1)


@kernel
def label_rows(
    X: ndarray,
    centres: ndarray,
    frame: Frame,
    labels: ndarray,
    overflowed: ndarray,
    tickets: ndarray,
) -> None:
    """`overflowed[0]` is set if a row is too far out for the frame, as it is with a NaN."""
    space, size = new_workspace(frame), block_rows(X.shape[1])
    for block in claimed(tickets, -(-len(X) // size)):
        count = minimum(size, len(X) - block * size)
        _label_block(X, block * size, count, centres, frame, labels, space, overflowed)
