"""Distances between rows and centres that are rounded to a grid of 16-bit integers.

In integers, ‖x‖² − 2x·c + ‖c‖² cancels without any error. So a distance is off only by how far
the rounding moved the two points: at most half a step in each column, for each of them.

A point on the grid is a row of int32: its coordinates in pairs, then about half its squared norm.
"""

import math

import numpy as np
from numpy import ndarray

from .frame import DENSITY, GRID_ERROR, NO_GRID, SCALE, Frame, place_row
from .integers import (
    BATCH,
    add_products,
    pair_squares,
    round_to_pairs,
    start_sums,
    store_sums,
)
from .jit import kernel, routine
from .simd import get, load, load8, maximum, minimum, put, splat, store, total, transpose

RADIUS = 32_000  # within so many steps of the origin, half a squared distance fits in an int32
_UNSET, _OUTSIDE = 0, -1  # in the place of the norm
_WORTH_A_GRID = 200_000  # products in a scan
_DOUBLE = np.empty(0)
_SAMPLE = 64  # rows that decide the grid's extent


def empty_grid(count: int, d: int) -> ndarray:
    """Room for so many points."""
    return np.zeros(((count + 7) & -8, ((d + 1) // 2 + 8) & -8), np.int32)


def with_grid(X: ndarray, k: int, frame: Frame, keeps_rows: bool) -> Frame:
    """Add the grid to a frame where it pays, which is sooner if the rounded rows are kept."""
    n, d = X.shape
    if not (d >= 8 if keeps_rows else d >= 16 and k >= 12) or n * d * k < _WORTH_A_GRID:
        return frame
    frame = frame._replace(
        centres=empty_grid(k, d), rows=empty_grid(n, d) if keeps_rows else NO_GRID
    )
    span_grid(X, k, frame)
    return frame


@routine
def _snap(values: ndarray, at: int, d: int, density: float, out: ndarray, row: int) -> bool:
    """Round a point of the frame into `out[row]`. Return whether it lies within the grid."""
    start, squares = row * out.shape[1], splat(_DOUBLE, 0.0)
    for f in range(0, d, 16):
        scaled = minimum(maximum(load(values, at + f) * density, -32767.0), 32767.0)
        pairs = round_to_pairs(scaled)
        store(out, start + (f >> 1), pairs)
        squares = squares + pair_squares(pairs)
    norm = total(squares)
    put(out, start + ((d + 1) >> 1), norm * 0.5 + 1 if norm <= RADIUS**2 else _OUTSIDE)
    return norm <= RADIUS**2


@routine
def snap_centres(k: int, frame: Frame) -> None:
    """Round the frame's points, with their sign turned. One outside the grid suspends its use."""
    d, density, error = len(frame.origin), get(frame.numbers, DENSITY), 0.0
    if density:
        # Beside the two roundings, this covers float32's own and that of the halved norms.
        error = (1.02 * math.sqrt(d) + 2.1) / density
        for j in range(k):
            if not _snap(frame.points, j * frame.points.shape[1], d, -density, frame.centres, j):
                error = 0.0
    put(frame.numbers, GRID_ERROR, error)


@kernel
def span_grid(X: ndarray, k: int, frame: Frame) -> None:
    """Stretch the grid over the centres and nearly all rows, and place the centres on it."""
    (n, d), width, reach = X.shape, frame.points.shape[1], 0.0
    for at in range(k + minimum(n, _SAMPLE)):
        norm, i = 0.0, (at - k) * n // minimum(n, _SAMPLE)
        for f in range(d):
            if at < k:
                value = np.float64(get(frame.points, at * width + f))
            else:
                value = (get(X, i * d + f) - get(frame.origin, f)) * get(frame.numbers, SCALE)
            norm += value * value
        reach = maximum(norm, reach)
    if 1e-20 < reach < 1e20:
        put(frame.numbers, DENSITY, np.float32(RADIUS / (1.25 * math.sqrt(reach * (1 + 20 / d)))))
    snap_centres(k, frame)


@routine
def grid_distances(
    X: ndarray,
    rows: ndarray,
    first: int,
    k: int,
    frame: Frame,
    spare: ndarray,
    tile: ndarray,
    placed: ndarray,
    out: ndarray,
) -> bool:
    """`out[j, r]` is the squared distance from centre j to row `rows[first + r]`, for 16 rows.

    Return False instead if one of them is outside the grid. The rounded rows are kept in the frame
    if it has room, and otherwise pass through `spare`.
    """
    d, width, density = X.shape[1], spare.shape[1], get(frame.numbers, DENSITY)
    pairs, is_kept = (d + 1) >> 1, len(frame.rows) > 0
    source = frame.rows if is_kept else spare
    for r in range(16):
        i = get(rows, first + r)
        state = get(source, i * width + pairs) if is_kept else _UNSET
        if state == _UNSET:
            place_row(X, i, frame, placed)
            if not _snap(placed, 0, d, density, source, i if is_kept else r):
                return False
        elif state == _OUTSIDE:
            return False
    for half in range(0, 16, 8):
        for f in range(0, width, 8):
            for r in range(8):
                row = get(rows, first + half + r) if is_kept else half + r
                store(tile, (f + r) * 16 + half, load8(source, row * width + f, tile))
            transpose(tile, f * 16 + half, 16)
    for j in range(0, k, BATCH):
        sums = start_sums(load(tile, pairs * 16), frame.centres, j * width + pairs, width)
        for f in range(pairs):
            sums = add_products(sums, load(tile, f * 16), frame.centres, j * width + f, width)
        store_sums(out, j * 16, sums, 2 / (density * density))
    return True
