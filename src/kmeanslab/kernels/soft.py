"""Soft k-means: responsibilities and their weighted sums, a tile at a time, in float64."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from .exact import weight_of
from .frame import Frame, aligned_zeros
from .jit import inlined, kernel, routine
from .rounds import HELPING, close_round, join_round, leave_round, open_round
from .simd import (
    Vector,
    fma,
    get,
    load,
    low_bits_as_exponent,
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
from .tiles import fill_tile, tile_distances

LANES = 8  # rows in a float64 tile
LANE_SUMS = 200  # with up to this many sums, each lane keeps its own: they stay in the first cache
# Adding this rounds to a whole number, and leaves that number's biased exponent in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
_TAYLOR = tuple(1 / math.factorial(power) for power in range(10, -1, -1))


@inlined
def _exp(x: Any) -> Vector:
    """eˣ for x ≤ 0, to 3e-13. It is 0 below -600, since subnormal numbers are slow."""
    clipped = maximum(x, -600.0)
    rounded = fma(clipped, 1 / math.log(2), _ROUNDER)
    rest = fma(rounded - _ROUNDER, -math.log(2), clipped)
    series = fma(rest, _TAYLOR[0], _TAYLOR[1])
    for term in range(2, len(_TAYLOR)):
        series = fma(series, rest, _TAYLOR[term])
    return where(x > -600.0, series * low_bits_as_exponent(rounded), 0.0)


@routine
def _soften(distances: ndarray, k: int, beta: float, squared: bool, summary: ndarray) -> None:
    """Turn each d² into exp(-β (d - least d)). Note the least d², the least d, the sum."""
    least = splat(distances, np.inf)
    for j in range(k):
        least = minimum(load(distances, j * LANES), least)
    store(summary, 0, least)
    if not squared:
        least = sqrt(least)
    sums = splat(distances, 0.0)
    for j in range(k):
        distance = load(distances, j * LANES)
        share = _exp((least - (distance if squared else sqrt(distance))) * beta)
        store(distances, j * LANES, share)
        sums = sums + share
    store(summary, LANES, least)
    store(summary, 2 * LANES, sums)


@routine
def _add_by_lane(
    tile: ndarray, shares: ndarray, factor: Vector, k: int, d: int, sums: ndarray
) -> None:
    for j in range(k):
        share, at = load(shares, j * LANES) * factor, j * (d + 1) * LANES
        for f in range(d + 1):  # the tile's last row holds ones, which count the mass
            store(
                sums, at + f * LANES, fma(load(tile, f * LANES), share, load(sums, at + f * LANES))
            )


@routine
def _add_by_column(
    tile: ndarray, shares: ndarray, factor: Vector, k: int, d: int, sums: ndarray
) -> None:
    width = (d + 8) & -8
    for j in range(k):
        store(shares, j * LANES, load(shares, j * LANES) * factor)
    for f in range(0, width, 8):
        transpose(tile, f * LANES, LANES)
        for j in range(k):
            even, odd = load(sums, j * width + f), splat(sums, 0.0)
            for r in range(0, LANES, 2):
                even = fma(load(tile, (f + r) * LANES), get(shares, j * LANES + r), even)
                odd = fma(load(tile, (f + r + 1) * LANES), get(shares, j * LANES + r + 1), odd)
            store(sums, j * width + f, even + odd)


@kernel
def soft_pass(
    X: ndarray,
    weights: ndarray,
    frame: Frame,
    beta: float,
    squared: bool,
    sums: ndarray,
    scores: ndarray,
    out: ndarray,
    tickets: ndarray,
) -> None:
    """One pass over the rows, in `len(sums)` stretches.

    `sums[p, j]` gets centre j's weighted sums and then its mass; `scores[p]` the hard cost and, if
    it has room, the free energy. If `out` has rows, it gets the responsibilities instead.
    """
    (n, d), parts, k = X.shape, len(sums), sums.shape[1]
    width = (d + 8) & -8
    rows, weighted, summary = np.empty(LANES, np.int64), np.empty(LANES), np.empty(3 * LANES)
    tile, shares = aligned_zeros(width, LANES, out), aligned_zeros(len(frame.points), LANES, out)
    by_lane = d <= 4 or k * (d + 1) <= LANE_SUMS
    for part in claimed(tickets, parts):
        running = aligned_zeros(k, (d + 1) * LANES if by_lane else width, out)
        cost, energy, stop = splat(tile, 0.0), 0.0, n * (part + 1) // parts
        for first in range(n * part // parts, stop, LANES):
            for r in range(LANES):
                put(rows, r, minimum(first + r, stop - 1))
            weight = splat(tile, 1.0)
            if len(weights) or first + LANES > stop:
                for r in range(LANES):
                    put(weighted, r, weight_of(weights, first + r) if first + r < stop else 0.0)
                weight = load(weighted, 0)
            fill_tile(X, rows, 0, frame, tile)
            tile_distances(tile, d, frame.points, shares)
            _soften(shares, k, beta, squared, summary)
            if len(out):
                for r in range(minimum(stop - first, LANES)):
                    for j in range(k):
                        share = get(shares, j * LANES + r) / get(summary, 2 * LANES + r)
                        put(out, (first + r) * k + j, share)
                continue
            cost = fma(load(summary, 0), weight, cost)
            if scores.shape[1] > 1:
                for r in range(minimum(stop - first, LANES)):
                    soft = get(summary, LANES + r) - math.log(get(summary, 2 * LANES + r)) / beta
                    energy += weight_of(weights, first + r) * soft
            store(tile, d * LANES, splat(tile, 1.0))
            if by_lane:
                _add_by_lane(tile, shares, weight / load(summary, 2 * LANES), k, d, running)
            else:
                _add_by_column(tile, shares, weight / load(summary, 2 * LANES), k, d, running)
        for j in range(k):
            for f in range(d + 1):
                at = j * (d + 1) + f
                value = total(load(running, at * LANES)) if by_lane else get(running, j * width + f)
                put(sums, part * k * (d + 1) + at, value)
        put(scores, part * scores.shape[1], total(cost))
        if scores.shape[1] > 1:
            put(scores, 2 * part + 1, energy)


@kernel
def place_soft_centres(centres: ndarray, frame: Frame) -> None:
    (k, d), width = centres.shape, frame.points.shape[1]
    for j in range(k):
        for f in range(d):
            put(frame.points, j * width + f, get(centres, j * d + f) - get(frame.origin, f))


@routine
def _take_means(sums: ndarray, frame: Frame, centres: ndarray) -> float:
    """Move the centres to a pass's means, or to NaN without mass. Return the largest step."""
    parts, (k, d), shift = len(sums), centres.shape, 0.0
    for part in range(1, parts):
        for at in range(k * (d + 1)):
            put(sums, at, get(sums, at) + get(sums, part * k * (d + 1) + at))
    for j in range(k):
        for f in range(d):
            mean = get(frame.origin, f) + get(sums, j * (d + 1) + f) / get(sums, j * (d + 1) + d)
            step = abs(mean - get(centres, j * d + f))
            shift = maximum(shift, step) if step < np.inf else np.inf
            put(centres, j * d + f, mean)
    place_soft_centres(centres, frame)
    return shift


@kernel
def iterate(
    X: ndarray,
    weights: ndarray,
    frame: Frame,
    beta: float,
    squared: bool,
    sums: ndarray,
    scores: ndarray,
    out: ndarray,
    centres: ndarray,
    most: int,
    tol: float,
    work: float,
    sync: ndarray,
    time_slice: int,
) -> tuple[int, float]:
    """Up to `most` iterations, each that much `work`. Return their number and the last shift."""
    while time_slice == HELPING and join_round(sync, len(sums)):
        soft_pass(X, weights, frame, beta, squared, sums, scores, out, sync)
        leave_round(sync)
    count, shift = 0, np.inf
    while count < most and count * work < time_slice:
        open_round(sync)
        soft_pass(X, weights, frame, beta, squared, sums, scores, out, sync)
        close_round(sync)
        count, shift = count + 1, _take_means(sums, frame, centres)
        if not tol < shift < np.inf:
            break
    return count, shift
