"""The float32 frame in which distances are filtered, and the proven error of that filter."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from .jit import inlined, kernel, routine
from .memory import zeros
from .simd import fma, get, load8, load16, maximum, minimum, put, splat, sqrt, store, total

ROUNDING = 2.0**-24
# Bounds are float32, in the frame's units. These keep them safe from rounding and overflow.
UP, DOWN = np.float32(1 + 4 * ROUNDING), np.float32(1 - 4 * ROUNDING)
TINY, HUGE = np.float32(1e-16), np.float32(1e18)
NO_GRID = np.empty((0, 0), np.int32)


class Frame(NamedTuple):
    """Centres, shifted and scaled so that float32 holds them well. Rows get the same treatment."""

    origin: ndarray
    points: ndarray  # (centres - origin) * scale, padded with zeros to multiples of 4 × 16
    numbers: ndarray  # the entries named below
    # The same on the grid of integers, where that is used: see `grid`.
    centres: ndarray = NO_GRID
    rows: ndarray = NO_GRID


SCALE, RELATIVE_ERROR, ABSOLUTE_ERROR = range(3)
DENSITY = 3  # the grid's steps in a unit of the frame
GRID_ERROR = 4  # what the grid adds to the absolute error, or 0 if it can't be used
_SINGLE = np.empty((0, 0), np.float32)


@kernel
def aligned_zeros(rows: int, columns: int, like: ndarray) -> ndarray:
    """In the type of `like`, from the start of a cache line: loads that straddle two are slower."""
    return zeros((rows, columns), like.dtype)


def empty_points(k: int, d: int, like: ndarray = _SINGLE) -> tuple[ndarray, ndarray]:
    return aligned_zeros((k + 3) & -4, (d + 15) & -16, like), np.zeros(5)


def empty_frame(X: ndarray, k: int) -> Frame:
    d, dtype = X.shape[1], np.float64 if X.itemsize == 8 else np.float32
    return Frame(np.empty(d, dtype), *empty_points(k, d))


@kernel
def centre_frame(centres: ndarray, frame: Frame) -> None:
    """Choose the origin and the scale, a power of two, and place the centres."""
    k, d = centres.shape
    origin, spread, limit = frame.origin, 0.0, 100 if frame.origin.itemsize == 4 else 500
    for f in range(d):
        put(origin, f, 0.0)
    for j in range(k):
        for f in range(d):
            put(origin, f, get(origin, f) + get(centres, j * d + f) * (1 / k))
    for j in range(k):
        for f in range(d):
            spread = maximum(abs(get(centres, j * d + f) - get(origin, f)), spread)
    exponent = maximum(minimum(math.frexp(spread)[1], limit), -limit)
    put(frame.numbers, SCALE, math.ldexp(1.0, -exponent))
    put(frame.numbers, RELATIVE_ERROR, math.expm1((d / 2 + 16) * ROUNDING))
    place_centres(centres, frame)


@routine
def place_centres(centres: ndarray, frame: Frame) -> None:
    (k, d), width = centres.shape, frame.points.shape[1]
    scale, reach = get(frame.numbers, SCALE), 0.0
    for j in range(k):
        for f in range(d):
            shifted = get(centres, j * d + f) - get(frame.origin, f)
            put(frame.points, j * width + f, shifted * scale)
        squares = splat(centres, 0.0)
        for f in range(0, width, 8):
            point = load8(frame.points, j * width + f, centres)
            squares = fma(point, point, squares)
        reach = maximum(reach, total(squares))
    # Rounding moves a row and a centre by ROUNDING times their norms, and the row's norm is at most
    # the centre's plus the distance, which the relative error covers.
    put(frame.numbers, ABSOLUTE_ERROR, 3 * ROUNDING * math.sqrt(reach) + TINY)


@routine
def place_row(X: ndarray, i: int, frame: Frame, out: ndarray) -> None:
    """Copy a row into the frame, padded with zeros as the points are."""
    d, origin, scale = X.shape[1], frame.origin, get(frame.numbers, SCALE)
    store(out, (d - 1) & -16, splat(out, 0.0))
    if d < 16:
        for f in range(d):
            put(out, f, (get(X, i * d + f) - get(origin, f)) * scale)
        return
    for start in range(0, d, 16):
        f = minimum(start, d - 16)
        store(out, f, (load16(X, i * d + f, origin) - load16(origin, f, origin)) * scale)


@inlined
def error_of(frame: Frame) -> tuple[np.float32, np.float32]:
    """The relative and the absolute error of a distance that is measured in the frame."""
    relative, absolute = get(frame.numbers, RELATIVE_ERROR), get(frame.numbers, ABSOLUTE_ERROR)
    return np.float32(relative), np.float32(absolute)


@inlined
def at_least(squared: Any, error: tuple[np.float32, np.float32]) -> Any:
    """The least that a distance can be, given its measured square: a vector or a scalar."""
    return minimum(sqrt(maximum(squared, 0.0)), HUGE) * (np.float32(1) - error[0]) - error[1]


@inlined
def at_most(squared: Any, error: tuple[np.float32, np.float32]) -> Any:
    return sqrt(squared) * (np.float32(1) + error[0]) + error[1]


@inlined
def upper_bound(squared: float, frame: Frame) -> np.float32:
    """From an exact squared distance in the data's own units."""
    return np.float32(sqrt(squared) * get(frame.numbers, SCALE)) * UP + TINY


@inlined
def lower_bound(squared: float, frame: Frame) -> np.float32:
    return np.float32(minimum(sqrt(squared) * get(frame.numbers, SCALE), HUGE)) * DOWN - TINY
