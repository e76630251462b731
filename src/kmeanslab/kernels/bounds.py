"""Reassigning rows after the centres have moved, while skipping those that can't have changed.

A row meets three tests, each dearer than the last:

1. Hamerly's: an upper bound on the distance to its own centre, against one lower bound for all the
   others. That bound decays only by the drift of centres near its own.
2. Elkan's, for wide data: see `groups`.
3. A scan of all centres, by `tiles.judge_tile`.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows
from .frame import DOWN, UP, Frame, at_least, at_most, error_of, place_row
from .groups import Groups, least_bound, measure_open_groups, record_tile, row_distance
from .jit import inlined, kernel, routine
from .simd import (
    bits,
    gather_four_columns,
    get,
    load,
    load8,
    maximum,
    minimum,
    prefetch,
    put,
    splat,
    store,
    where,
)
from .threads import claimed
from .tiles import (
    LANES,
    Workspace,
    has_grid,
    judge_tile,
    list_flagged,
    new_workspace,
    pad_rows,
    tile_distances,
)

# Columns of `Bounds.motion`, which describes the last move as each centre sees it.
DRIFT = 0  # how far it moved
NEAR_DRIFT = 1  # the largest drift among the centres near it
FAR = 2  # the distance to the closest centre that moved and isn't near
GAP = 3  # the distance to the closest centre
NEAR_RADIUS = 2.5  # in gaps


class Bounds(NamedTuple):
    """The first three have an entry for each row, and are padded to a multiple of 8."""

    labels: ndarray  # k marks a row whose centre was just removed
    upper: ndarray
    lower: ndarray
    motion: ndarray  # a row for each centre, and a last one whose DRIFT is the largest
    # What each block's last pass did.
    moves: ndarray  # from a block's start on: a moved row less this place, and its old label
    tallies: ndarray  # blocks × (rows that moved, rows that failed the first test)


@routine
def _survey_neighbours(k: int, frame: Frame, motion: ndarray, space: Workspace) -> None:
    (d,), width = frame.origin.shape, frame.points.shape[1]
    distances, error = space.distances, error_of(frame)
    for first in range(0, k, LANES):
        count = minimum(LANES, k - first)
        for f in range(d):
            store(space.tile, f * LANES, splat(distances, 0.0))
            for r in range(count):
                put(space.tile, f * LANES + r, get(frame.points, (first + r) * width + f))
        tile_distances(space.tile, d, frame.points, distances)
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
        store(space.verdict, LANES, at_least(far, error))
        store(space.verdict, 2 * LANES, at_least(gap, error))
        for r in range(count):
            for column in range(NEAR_DRIFT, GAP + 1):
                put(motion, 4 * (first + r) + column, get(space.verdict, (column - 1) * LANES + r))


@routine
def survey_motion(k: int, frame: Frame, bounds: Bounds, groups: Groups, space: Workspace) -> None:
    """Complete `motion` and the groups' travel from the drifts."""
    motion = bounds.motion
    # With many wide centres, measuring their gaps takes longer than Elkan's test of every row.
    if len(groups.travel) and 8 * len(bounds.labels) < k * len(frame.origin):
        for j in range(k):
            put(motion, 4 * j + NEAR_DRIFT, get(motion, 4 * k + DRIFT))
    else:
        _survey_neighbours(k, frame, motion, space)
    for group in range(len(groups.travel)):
        drift = np.float32(0)
        for j in range(group * groups.size, minimum((group + 1) * groups.size, k)):
            drift = maximum(drift, get(motion, 4 * j + DRIFT))
        if drift > 0:
            put(groups.travel, group, (get(groups.travel, group) + drift) * UP)


@inlined
def _flag_suspects(start: int, stop: int, k: int, bounds: Bounds, space: Workspace) -> None:
    """The first test, on 8 rows at a time."""
    motion = bounds.motion
    top_drift = get(motion, 4 * k + DRIFT)
    for first in range(start, stop, 64):
        safe = 0
        for i in range(first, minimum(first + 64, stop), 8):
            drift, near_drift, far, gap = gather_four_columns(motion, bounds.labels, i)
            upper = (load8(bounds.upper, i, motion) + drift) * UP
            lower = load8(bounds.lower, i, motion)
            local = minimum(lower - near_drift, far - upper)
            lower = maximum(maximum(lower - top_drift, gap - upper), local) * DOWN
            store(bounds.upper, i, upper)
            store(bounds.lower, i, lower)
            safe |= bits(upper < lower) << (i - first)
        put(space.flags, (first - start) >> 6, ~safe)


@inlined
def _settle(
    i: int, label: int, upper: np.float32, lower: np.float32, move: int, bounds: Bounds
) -> int:
    """Record a verdict. `move` is the next free place in `bounds.moves`, and is returned."""
    old = get(bounds.labels, i)
    put(bounds.upper, i, upper)
    put(bounds.lower, i, lower)
    if label == old:
        return move
    put(bounds.labels, i, label)
    put(bounds.moves, 2 * move, i - move)
    put(bounds.moves, 2 * move + 1, old)
    return move + 1


@routine
def _settle_by_groups(
    X: ndarray,
    move: int,
    count: int,
    k: int,
    frame: Frame,
    bounds: Bounds,
    groups: Groups,
    space: Workspace,
) -> tuple[int, int]:
    """Put the suspects to the second test. Return how many are left for a scan, and `move`."""
    d, width, rows, error = X.shape[1], len(groups.travel), space.rows, error_of(frame)
    for c in range(count):
        for group in range(0, minimum(width, 128), LANES):
            prefetch(groups.lower, get(rows, minimum(c + 8, count - 1)) * width + group)
        i = get(rows, c)
        put(bounds.lower, i, maximum(least_bound(i, groups), get(bounds.lower, i)))
    kept = left = 0
    for c in range(count):
        i = get(rows, c)
        put(rows, kept, i)
        kept += not get(bounds.upper, i) < get(bounds.lower, i)
    if groups.most_open == 0:
        return kept, move
    for c in range(kept):
        for f in range(0, minimum(d, 1024 // X.itemsize), 64 // X.itemsize):
            prefetch(X, get(rows, minimum(c + 4, kept - 1)) * d + f)
        i = get(rows, c)
        label, lower = get(bounds.labels, i) + 0, get(bounds.lower, i)
        if label < k:
            place_row(X, i, frame, space.tile)
            own = row_distance(space.tile, frame.points, label)
            upper = at_most(own, error)
            if not upper < lower:
                label, upper, lower = measure_open_groups(i, label, own, k, frame, groups, space)
            if label >= 0:
                move = _settle(i, label, upper, lower, move, bounds)
                continue
        put(rows, left, i)
        left += 1
    return left, move


@routine
def _reassign_block(
    X: ndarray,
    block: int,
    centres: ndarray,
    frame: Frame,
    bounds: Bounds,
    groups: Groups,
    scan_all: bool,
    space: Workspace,
) -> None:
    size, rows, k = block_rows(X.shape[1]), space.rows, len(centres)
    start, stop = block * size, minimum((block + 1) * size, len(X))
    move = start
    if scan_all:
        count = suspects = stop - start
        for c in range(count):
            put(rows, c, start + c)
    else:
        _flag_suspects(start, stop, k, bounds, space)
        count = suspects = list_flagged(start, stop, space)
        if len(groups.travel):
            count, move = _settle_by_groups(X, move, count, k, frame, bounds, groups, space)
    pad_rows(rows, count)
    tries_grid, verdict = has_grid(frame), space.verdict
    for first in range(0, count, LANES):
        tries_grid, error = judge_tile(X, first, count, centres, frame, space, tries_grid)
        for r in range(minimum(LANES, count - first)):
            label, upper, lower = (
                np.int64(get(verdict, r)),
                get(verdict, LANES + r),
                get(verdict, 2 * LANES + r),
            )
            move = _settle(get(rows, first + r), label, upper, lower, move, bounds)
        if len(groups.travel):
            record_tile(first, k, error, groups, space)
    put(bounds.tallies, 2 * block, move - start)
    put(bounds.tallies, 2 * block + 1, suspects)


@kernel
def reassign(
    X: ndarray,
    centres: ndarray,
    frame: Frame,
    bounds: Bounds,
    groups: Groups,
    scan_all: bool,
    tickets: ndarray,
) -> None:
    space = new_workspace(frame)
    for block in claimed(tickets, len(bounds.tallies)):
        _reassign_block(X, block, centres, frame, bounds, groups, scan_all, space)


@kernel
def renumber(n: int, numbers: ndarray, removed: int, bounds: Bounds) -> None:
    """Relabel the rows. Those whose new number is `removed` lose their bounds."""
    for i in range(n):
        label = get(numbers, get(bounds.labels, i))
        put(bounds.labels, i, label)
        if label == removed:
            put(bounds.upper, i, np.inf)
