"""Reassigning rows after the centres have moved, while skipping those that can't have changed.

A row meets three tests, each dearer than the last:

1. Hamerly's: an upper bound on the distance to its own centre, against one lower bound for all the
   others. That bound decays only by the drift of centres near its own.
2. Elkan's, for wide data: a lower bound for each centre, or for each small group where memory is
   short. Only centres that might be nearer are measured.
3. A scan of all centres, by `tiles.judge_tile`.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, squared_distance, weight_of
from .jit import inlined, kernel, routine
from .simd import (
    bits,
    count_bits,
    get,
    load,
    load8,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    put,
    smallest,
    splat,
    store,
    transpose,
    where,
)
from .threads import claimed
from .tiles import (
    DOWN,
    HUGE,
    LANES,
    SCALE,
    UP,
    Frame,
    Workspace,
    at_least,
    judge_tile,
    lower_bound,
    new_workspace,
    pad_rows,
    tile_distances,
    upper_bound,
)

# Columns of `Bounds.motion`, which describes the last move as each centre sees it.
DRIFT = 0  # how far it moved
NEAR_DRIFT = 1  # the largest drift among the centres near it
FAR = 2  # the distance to the closest centre that moved and isn't near
GAP = 3  # the distance to the closest centre
NEAR_RADIUS = 2.5  # in gaps
SCAN_SHARE = 0.25  # a scan is faster than measuring more than this share of the centres one by one


class Bounds(NamedTuple):
    labels: ndarray  # k marks a row whose centre was just removed
    upper: ndarray
    lower: ndarray
    motion: ndarray  # a row for each centre, and a last one whose DRIFT is the largest
    # Elkan's bounds, rows × groups of consecutive centres, or empty where they don't pay. Each is
    # stored with its group's `travel` added, so that rows which are skipped need no update.
    group_lower: ndarray
    travel: ndarray
    group_size: int
    # What each block's last pass did: rows moved and the centres they left, and how many.
    moves: ndarray
    tallies: ndarray  # blocks × (rows moved, rows that failed the first test)


@routine
def survey_motion(k: int, frame: Frame, bounds: Bounds, space: Workspace) -> None:
    """Complete `bounds.motion` and `bounds.travel` from the drifts."""
    motion, d, distances = bounds.motion, frame.points.shape[1], space.distances
    for first in range(0, k, LANES):
        count = minimum(LANES, k - first)
        for r in range(LANES):
            for f in range(d):
                put(
                    space.tile,
                    f * LANES + r,
                    get(frame.points, (first + minimum(r, count - 1)) * d + f),
                )
        tile_distances(space.tile, frame.points, distances)
        for r in range(count):
            put(distances, (first + r) * LANES + r, np.inf)
        gap = far = splat(distances, np.inf)
        near_drift = splat(distances, 0.0)
        for j in range(k):
            gap = minimum(load(distances, j * LANES), gap)
        radius = gap * NEAR_RADIUS**2
        for j in range(k):
            drift = get(motion, 4 * j + DRIFT)
            if drift > 0:
                distance = load(distances, j * LANES)
                is_near = distance < radius
                near_drift = where(is_near, maximum(near_drift, drift), near_drift)
                far = where(is_near, far, minimum(distance, far))
        store(space.verdict, 0, near_drift)
        store(space.verdict, LANES, at_least(far, frame))
        store(space.verdict, 2 * LANES, at_least(gap, frame))
        for r in range(count):
            for column in range(NEAR_DRIFT, GAP + 1):
                put(motion, 4 * (first + r) + column, get(space.verdict, (column - 1) * LANES + r))
    if len(bounds.group_lower):
        for group, first in enumerate(range(0, k, bounds.group_size)):
            drift = np.float32(0)
            for j in range(first, minimum(first + bounds.group_size, k)):
                drift = maximum(drift, get(motion, 4 * j + DRIFT))
            if drift > 0:
                put(bounds.travel, group, (get(bounds.travel, group) + drift) * UP)


@routine
def _list_suspects(
    start: int, stop: int, top_drift: np.float32, bounds: Bounds, rows: ndarray
) -> int:
    """The first test. It has no branch, since which rows fail can't be predicted."""
    count, motion = 0, bounds.motion
    for i in range(start, stop):
        at = 4 * np.int64(get(bounds.labels, i))
        upper, lower = (get(bounds.upper, i) + get(motion, at + DRIFT)) * UP, get(bounds.lower, i)
        local = minimum(lower - get(motion, at + NEAR_DRIFT), get(motion, at + FAR) - upper)
        lower = maximum(maximum(lower - top_drift, get(motion, at + GAP) - upper), local) * DOWN
        put(bounds.upper, i, upper)
        put(bounds.lower, i, lower)
        put(rows, count, i)
        count += not upper < lower
    return count


@inlined
def _set_label(i: int, label: int, start: int, moved: int, bounds: Bounds) -> int:
    old = get(bounds.labels, i)
    put(bounds.labels, i, label)
    put(bounds.moves, 2 * (start + moved), i - start)
    put(bounds.moves, 2 * (start + moved) + 1, old)
    return moved + (label != old)


@inlined
def _least_group_bound(i: int, bounds: Bounds) -> np.float32:
    table, travel, width = bounds.group_lower, bounds.travel, len(bounds.travel)
    least = load8(table, i * width, table) - load8(travel, 0, table)
    for group in range(8, width, 8):
        least = minimum(load8(table, i * width + group, table) - load8(travel, group, table), least)
    return smallest(least)


@inlined
def _open_groups(i: int, first: int, upper: np.float32, bounds: Bounds) -> int:
    """A bit for each of 8 groups that might hold a centre within `upper` of row i."""
    table, at = bounds.group_lower, i * len(bounds.travel) + first
    return bits(load8(table, at, table) - load8(bounds.travel, first, table) > upper) ^ 0xFF


@routine
def _measure_open_groups(X: ndarray, i: int, centres: ndarray, scale: float, bounds: Bounds) -> int:
    """The second test: row i's nearest centre, or -1 if it is better found by a scan."""
    table, travel, size, k = bounds.group_lower, bounds.travel, bounds.group_size, len(centres)
    label, width = np.int64(get(bounds.labels, i)), len(travel)
    if label == k:
        return -1
    best = squared_distance(X, i, centres, label)
    upper, open_count = upper_bound(best, scale), 0
    for first in range(0, width, 8):
        open_count += count_bits(_open_groups(i, first, upper, bounds))
    if open_count * size > 2 + SCAN_SHARE * k:
        return -1
    for first in range(0, width if open_count else 0, 8):
        groups = _open_groups(i, first, upper, bounds)
        while groups:
            group = first + lowest_bit(groups)
            groups &= groups - 1
            put(table, i * width + group, np.inf)
            for j in range(group * size, minimum((group + 1) * size, k)):
                if j == label:
                    continue
                loser, distance = j, squared_distance(X, i, centres, j)
                if distance < best or (distance == best and j < label):
                    label, best, loser, distance = j, distance, label, best
                    upper = upper_bound(best, scale)
                home = group if loser == j else loser // size
                bound = (lower_bound(distance, scale) + get(travel, home)) * DOWN
                put(table, i * width + home, minimum(bound, get(table, i * width + home)))
    put(bounds.upper, i, upper)
    put(bounds.lower, i, minimum(_least_group_bound(i, bounds), HUGE))
    return label


@routine
def _record_group_bounds(
    first: int, k: int, frame: Frame, bounds: Bounds, space: Workspace
) -> None:
    """Turn a judged tile's distances into its rows' group bounds."""
    distances, size, width = space.distances, bounds.group_size, len(bounds.travel)
    for r in range(LANES):
        put(distances, np.int64(get(space.verdict, r)) * LANES + r, np.inf)
    for group in range(width):
        least = splat(distances, np.inf)
        for j in range(group * size, minimum((group + 1) * size, k)):
            least = minimum(load(distances, j * LANES), least)
        if group * size < k:
            least = (at_least(least, frame) + get(bounds.travel, group)) * DOWN
        store(distances, group * LANES, least)
    for group in range(0, width, 8):
        for half in range(0, LANES, 8):
            transpose(distances, group * LANES + half, LANES)
            for r in range(8):
                row = load8(distances, (group + r) * LANES + half, distances)
                store(bounds.group_lower, get(space.rows, first + half + r) * width + group, row)


@routine
def _settle_by_groups(
    X: ndarray,
    start: int,
    count: int,
    centres: ndarray,
    scale: float,
    bounds: Bounds,
    rows: ndarray,
) -> tuple[int, int]:
    """Put the suspects to the second test. Count those left for a scan, and those that moved."""
    d, width, kept, left, moved = X.shape[1], len(bounds.travel), 0, 0, 0
    for c in range(count):
        for group in range(0, minimum(width, 64), 16):
            prefetch(bounds.group_lower, get(rows, minimum(c + 6, count - 1)) * width + group)
        i = get(rows, c)
        lower = maximum(minimum(_least_group_bound(i, bounds), HUGE), get(bounds.lower, i))
        put(bounds.lower, i, lower)
        put(rows, kept, i)
        kept += not get(bounds.upper, i) < lower
    for c in range(kept):
        for f in range(0, minimum(d, 1024 // X.itemsize), 64 // X.itemsize):
            prefetch(X, get(rows, minimum(c + 3, kept - 1)) * d + f)
        i = get(rows, c)
        label = _measure_open_groups(X, i, centres, scale, bounds)
        if label >= 0:
            moved = _set_label(i, label, start, moved, bounds)
        else:
            put(rows, left, i)
            left += 1
    return left, moved


@routine
def reassign_block(
    X: ndarray,
    block: int,
    centres: ndarray,
    frame: Frame,
    bounds: Bounds,
    scan_all: bool,
    space: Workspace,
) -> None:
    size, rows, k = block_rows(X.shape[1]), space.rows, len(centres)
    start, stop, moved = block * size, minimum((block + 1) * size, len(X)), 0
    if scan_all:
        count = suspects = stop - start
        for c in range(count):
            put(rows, c, start + c)
    else:
        count = suspects = _list_suspects(start, stop, get(bounds.motion, 4 * k), bounds, rows)
        if len(bounds.group_lower):
            scale = get(frame.numbers, SCALE)
            count, moved = _settle_by_groups(X, start, count, centres, scale, bounds, rows)
    pad_rows(rows, count)
    for first in range(0, count, LANES):
        for c in range(first + LANES, minimum(first + 2 * LANES, count)):
            prefetch(X, get(rows, c) * X.shape[1])
        judge_tile(X, first, centres, frame, space)
        for r in range(minimum(LANES, count - first)):
            i = get(rows, first + r)
            moved = _set_label(i, np.int64(get(space.verdict, r)), start, moved, bounds)
            put(bounds.upper, i, get(space.verdict, LANES + r))
            put(bounds.lower, i, get(space.verdict, 2 * LANES + r))
        if len(bounds.group_lower):
            _record_group_bounds(first, k, frame, bounds, space)
    put(bounds.tallies, 2 * block, moved)
    put(bounds.tallies, 2 * block + 1, suspects)


@kernel
def reassign(
    X: ndarray, centres: ndarray, frame: Frame, bounds: Bounds, scan_all: bool, tickets: ndarray
) -> None:
    space = new_workspace(frame.points)
    for block in claimed(tickets, len(bounds.tallies)):
        reassign_block(X, block, centres, frame, bounds, scan_all, space)


@kernel
def renumber(numbers: ndarray, removed: int, bounds: Bounds) -> None:
    """Relabel the rows. Those whose new number is `removed` lose their bounds."""
    for i in range(len(bounds.labels)):
        label = get(numbers, get(bounds.labels, i))
        put(bounds.labels, i, label)
        if label == removed:
            put(bounds.upper, i, np.inf)


@kernel
def sum_margins(weights: ndarray, bounds: Bounds, k: int) -> ndarray:
    """For each centre, the sum of lower² − upper² over its rows, in the frame's units."""
    sums = np.zeros(k)
    for i in range(len(bounds.labels)):
        lower, upper = np.float64(get(bounds.lower, i)), np.float64(get(bounds.upper, i))
        label = get(bounds.labels, i)
        put(sums, label, get(sums, label) + weight_of(weights, i) * (lower * lower - upper * upper))
    return sums
