"""Elkan's test: a lower bound for each row and centre, or group of centres if memory is short."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .frame import DOWN, HUGE, Frame, at_least, at_most, error_of
from .jit import inlined
from .simd import (
    bits,
    fma,
    get,
    load,
    load8,
    lowest_bit,
    maximum,
    minimum,
    put,
    smallest,
    splat,
    store,
    total,
    transpose,
    where,
)
from .tiles import LANES, Workspace


class Groups(NamedTuple):
    # Rows × groups of consecutive centres, padded to a multiple of 16; empty where the test doesn't
    # pay. A bound leaves out the row's own centre. It is stored with its group's travel added, so
    # that rows which are skipped need no update.
    lower: ndarray
    travel: ndarray  # the sum of each group's largest drifts
    size: int
    most_open: int  # for more groups than this, a scan of all centres is faster


@inlined
def least_bound(i: int, groups: Groups) -> np.float32:
    width, least = len(groups.travel), splat(groups.travel, HUGE)
    for group in range(0, width, LANES):
        least = minimum(load(groups.lower, i * width + group) - load(groups.travel, group), least)
    return smallest(least)


@inlined
def row_distance(row: ndarray, points: ndarray, j: int) -> np.float32:
    width = points.shape[1]
    sums = others = splat(row, 0.0)
    for f in range(0, width, LANES):
        gap = load(row, f) - load(points, j * width + f)
        sums, others = others, fma(gap, gap, sums)
    return total(sums + others)


@inlined
def measure_open_groups(
    i: int, label: int, own: np.float32, k: int, frame: Frame, groups: Groups, space: Workspace
) -> tuple[int, np.float32, np.float32]:
    """The label and bounds of the row in `space.tile`, measuring only centres that might be nearer.

    `own` is its squared distance to its centre. The label is -1 if a scan has to decide.
    """
    table, travel, size, width = groups.lower, groups.travel, groups.size, len(groups.travel)
    error, opened, distances = error_of(frame), space.flags, space.distances
    upper, count, closed = at_most(own, error), 0, splat(travel, HUGE)
    for first in range(0, width, 64):
        flags = 0
        for group in range(first, minimum(first + 64, width), LANES):
            bound = load(table, i * width + group) - load(travel, group)
            closed = minimum(where(bound > upper, bound, HUGE), closed)
            flags |= (bits(bound > upper) ^ 0xFFFF) << (group - first)
        while flags and count <= groups.most_open:
            put(opened, count, first + lowest_bit(flags))
            flags &= flags - 1
            count += 1
    if count > groups.most_open:
        return -1, upper, upper
    nearest, best, second = label, own, np.float32(np.inf)
    for c in range(count):
        for j in range(get(opened, c) * size, minimum((get(opened, c) + 1) * size, k)):
            distance = (
                np.float32(np.inf) if j == label else row_distance(space.tile, frame.points, j)
            )
            put(distances, j, distance)
            nearest = j if distance < best else nearest
            second = minimum(second, maximum(best, distance))
            best = minimum(distance, best)
    upper, lower = at_most(best, error), minimum(at_least(second, error), smallest(closed))
    if not upper < lower:
        return -1, upper, lower
    put(distances, nearest, np.inf)
    for c in range(count):
        group, least = get(opened, c), np.float32(np.inf)
        for j in range(group * size, minimum((group + 1) * size, k)):
            least = minimum(get(distances, j), least)
        put(table, i * width + group, (at_least(least, error) + get(travel, group)) * DOWN)
    if nearest != label:
        group = label // size
        left = (at_least(own, error) + get(travel, group)) * DOWN
        put(table, i * width + group, minimum(left, get(table, i * width + group)))
    return nearest, upper, lower


@inlined
def record_tile(
    first: int, k: int, error: tuple[np.float32, np.float32], groups: Groups, space: Workspace
) -> None:
    """Turn a judged tile's distances into its rows' bounds."""
    distances, size, width = space.distances, groups.size, len(groups.travel)
    for r in range(LANES):
        put(distances, np.int64(get(space.verdict, r)) * LANES + r, np.inf)
    for group in range(width):
        least = splat(distances, np.inf)
        for j in range(group * size, minimum((group + 1) * size, k)):
            least = minimum(load(distances, j * LANES), least)
        if group * size < k:
            least = (at_least(least, error) + get(groups.travel, group)) * DOWN
        store(distances, group * LANES, least)
    for half in range(0, LANES, 8):
        for group in range(0, width, 8):
            transpose(distances, group * LANES + half, LANES)
        for r in range(8):
            at = get(space.rows, first + half + r) * width
            for group in range(0, width, 8):
                store(
                    groups.lower,
                    at + group,
                    load8(distances, (group + r) * LANES + half, distances),
                )
