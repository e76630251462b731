"""Products of wide rows with the centres, with columns in the vector lanes.

For wide rows, turning a tile on its side costs more than adding up the lanes afterwards, and a
block of 4 rows × 4 centres needs half the loads.
"""

from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy import ndarray

from .frame import SCALE, Frame
from .jit import inlined
from .simd import (
    accumulate,
    fma,
    four_totals,
    four_zeros,
    get,
    load,
    load16,
    load_four,
    minimum,
    prefetch,
    put,
    splat,
    store,
    total,
)

# The block takes 24 registers of 64 bytes, and would spill on processors that have fewer.
WIDE = 64 if get_host_cpu_features().get("avx512f") else 1 << 62
STRIP = 512  # columns at a time, so that they stay in the first cache
STRIDE = STRIP + 16  # between the tile's rows, with room for `place_columns` to write past them


@inlined
def place_columns(
    X: ndarray, i: int, start: int, stop: int, frame: Frame, tile: ndarray, at: int
) -> np.float32:
    """Copy part of a row into the frame, from `tile[at]` on, and return its sum of squares.

    Up to 16 places on either side are overwritten, those after it with zeros.
    """
    row, origin, scale = i * X.shape[1], frame.origin, get(frame.numbers, SCALE)
    at, whole = at - start, stop & -16
    even = odd = splat(tile, 0.0)
    store(tile, at + whole, odd)
    last = load16(X, row + stop - 16, origin) - load16(origin, stop - 16, origin)
    store(tile, at + stop - 16, last * scale)
    for f in range(start, whole, 16):
        store(tile, at + f, (load16(X, row + f, origin) - load16(origin, f, origin)) * scale)
        even, odd = odd, fma(load(tile, at + f), load(tile, at + f), even)
    return total(fma(load(tile, at + whole), load(tile, at + whole), even + odd))


@inlined
def _add_block(
    tile: ndarray,
    r: int,
    points: ndarray,
    j: int,
    start: int,
    stop: int,
    out: ndarray,
    X: ndarray,
    ahead: int,
) -> None:
    """Add the products of 4 rows and 4 points. Meanwhile, fetch as much of X from `ahead` on."""
    width = points.shape[1]
    sum0 = sum1 = sum2 = sum3 = four_zeros()
    for f in range(0, stop - start, 16):
        prefetch(X, ahead + f)
        block, at = load_four(tile, 16 + r * STRIDE + f, STRIDE), j * width + start + f
        sum0 = fma(block, load_four(points, at, 0), sum0)
        sum1 = fma(block, load_four(points, at + width, 0), sum1)
        sum2 = fma(block, load_four(points, at + 2 * width, 0), sum2)
        sum3 = fma(block, load_four(points, at + 3 * width, 0), sum3)
    accumulate(out, j * 16 + r, four_totals(sum0))
    accumulate(out, (j + 1) * 16 + r, four_totals(sum1))
    accumulate(out, (j + 2) * 16 + r, four_totals(sum2))
    accumulate(out, (j + 3) * 16 + r, four_totals(sum3))


@inlined
def wide_products(
    X: ndarray, rows: ndarray, first: int, count: int, frame: Frame, tile: ndarray, out: ndarray
) -> Any:
    """`out[j, r]` is x·c for point j and row `rows[first + r]`. Return the 16 rows' ‖x‖²."""
    k, d = len(frame.points), X.shape[1]
    for j in range(k + 1):
        store(out, j * 16, splat(out, 0.0))
    for start in range(0, d, STRIP):
        stop = minimum(start + STRIP, d)
        for r in range(16):
            norm = place_columns(X, get(rows, first + r), start, stop, frame, tile, 16 + r * STRIDE)
            put(out, k * 16 + r, get(out, k * 16 + r) + norm)
        next_first, next_start = (first, stop) if stop < d else (first + 16, 0)
        for j in range(0, k, 4):
            for r in range(0, 16, 4):
                row = get(rows, minimum(next_first + r + (j >> 2 & 3), count - 1))
                _add_block(tile, r, frame.points, j, start, stop, out, X, row * d + next_start)
    return load(out, k * 16)
