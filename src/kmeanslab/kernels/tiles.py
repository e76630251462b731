"""Distances from a tile of rows to all centres, one row in each vector lane.

Hard assignment runs this in float32, as a filter: each distance comes with a proven error bound,
and a row whose two nearest centres lie within that bound is decided by `exact.two_nearest`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, two_nearest
from .frame import (
    NORMS,
    REACH,
    RELATIVE_ERROR,
    SCALE,
    Frame,
    aligned_zeros,
    at_least,
    at_most,
    error_of,
    lower_bound,
    upper_bound,
)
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
    sqrt,
    store,
    transpose,
    where,
)
from .threads import claimed
from .wide import STRIDE, WIDE, wide_products

LANES = 16  # rows in a float32 tile


class Workspace(NamedTuple):
    """One thread's scratch arrays."""

    rows: ndarray  # the numbers of a block's rows that need work
    flags: ndarray  # a bit for each row of the block
    tile: ndarray
    distances: ndarray
    verdict: ndarray  # for each row of the tile: its label, upper bound and lower bound


@kernel
def new_workspace(points: ndarray) -> Workspace:
    k, width = points.shape
    size = block_rows(0)
    return Workspace(
        empty(size + LANES, np.int64),
        empty(maximum(size // 64, k + 16), np.int64),
        aligned_zeros(maximum(width, STRIDE + 1) if width >= WIDE else width, LANES, points),
        aligned_zeros(k + 16, LANES, points),
        empty(3 * LANES, np.float32),
    )


@inlined
def row_work(d: int, k: int) -> float:
    """Roughly, the nanoseconds that scanning one row takes."""
    return 6 + 0.2 * k + (0.015 * d * (k + 16) if d >= WIDE else 0.03 * d * (k + 8))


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
def _tile_products(tile: ndarray, d: int, points: ndarray, out: ndarray) -> Any:
    """`out[j, r]` is x·c for point j and the tile's row r. Return the rows' ‖x‖²."""
    width = points.shape[1]
    for j in range(0, len(points), 4):
        sum0 = sum1 = sum2 = sum3 = splat(tile, 0.0)
        for f in range(d):
            column, at = load(tile, f * LANES), j * width + f
            sum0 = fma(column, get(points, at), sum0)
            sum1 = fma(column, get(points, at + width), sum1)
            sum2 = fma(column, get(points, at + 2 * width), sum2)
            sum3 = fma(column, get(points, at + 3 * width), sum3)
        store(out, j * LANES, sum0)
        store(out, (j + 1) * LANES, sum1)
        store(out, (j + 2) * LANES, sum2)
        store(out, (j + 3) * LANES, sum3)
    even = odd = splat(tile, 0.0)
    for f in range(d):
        even, odd = odd, fma(load(tile, f * LANES), load(tile, f * LANES), even)
    return even + odd


@inlined
def _expand(norms: Any, k: int, frame: Frame, products: ndarray) -> Any:
    """Make distances of products: ‖x‖² − 2x·c + ‖c‖² halves the work, but cancels far out.

    Each figure is lowered by the most that this can have cost, and that doubt is returned.
    """
    span = sqrt(norms) + get(frame.numbers, REACH)
    doubt = span * span * (2 * get(frame.numbers, RELATIVE_ERROR))
    for j in range(k):
        base = norms - doubt + get(frame.numbers, NORMS + j)
        store(products, j * LANES, fma(load(products, j * LANES), -2.0, base))
    return doubt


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


@inlined
def pays_to_expand(d: int, k: int) -> bool:
    return d >= WIDE or (d >= 6 and k > 4)


@routine
def _decide_exactly(
    X: ndarray, first: int, doubtful: int, centres: ndarray, frame: Frame, space: Workspace
) -> None:
    for r in range(LANES):
        if doubtful >> r & 1:
            nearest, near, far = two_nearest(X, get(space.rows, first + r), centres)
            put(space.verdict, r, nearest)
            put(space.verdict, LANES + r, upper_bound(near, frame))
            put(space.verdict, 2 * LANES + r, lower_bound(far, frame))


@inlined
def judge_tile(
    X: ndarray,
    first: int,
    count: int,
    centres: ndarray,
    frame: Frame,
    space: Workspace,
    expand: bool,
) -> bool:
    """Give the exact verdict on the 16 rows from `space.rows[first]` on, of `count` in all.

    Return whether the expanded form is still worth trying on the next tile.
    """
    d, k, tile, distances = X.shape[1], len(centres), space.tile, space.distances
    if d * X.itemsize >= 32:
        for c in range(first + LANES, minimum(first + 2 * LANES, count)):
            for f in range(0, minimum(d, 256 // X.itemsize), 64 // X.itemsize):
                prefetch(X, get(space.rows, c) * d + f)
    while True:
        norms = doubt = splat(tile, 0.0)
        if expand and d >= WIDE:
            norms = wide_products(X, space.rows, first, count, frame, tile, distances)
        else:
            fill_tile(X, space.rows, first, frame, tile)
            if expand:
                norms = _tile_products(tile, d, frame.points, distances)
            else:
                tile_distances(tile, d, frame.points, distances)
        if expand:
            doubt = _expand(norms, k, frame, distances)
        label, best, second = _two_least(distances, k)
        if not expand or (
            count_bits(bits(doubt * 100.0 < second)) >= LANES - 2 and bits(doubt < 1e20) == 0xFFFF
        ):
            break
        expand = False
    error = error_of(frame)
    upper, lower = at_most(fma(doubt, 2.0, best), error), at_least(second, error)
    store(space.verdict, 0, label)
    store(space.verdict, LANES, upper)
    store(space.verdict, 2 * LANES, lower)
    doubtful = bits(upper < lower) ^ 0xFFFF
    if doubtful:
        _decide_exactly(X, first, doubtful, centres, frame, space)
    return expand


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
    expand = pays_to_expand(X.shape[1], len(centres))
    for first in range(0, count, LANES):
        expand = judge_tile(X, first, count, centres, frame, space, expand)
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
    space, size = new_workspace(frame.points), block_rows(X.shape[1])
    for block in claimed(tickets, -(-len(X) // size)):
        count = minimum(size, len(X) - block * size)
        _label_block(X, block * size, count, centres, frame, labels, space, overflowed)
