"""Lloyd's loop. It runs compiled, and returns to Python only for what Python does better."""

import numpy as np
from numpy import ndarray

from .bounds import DRIFT, Bounds, reassign, survey_motion
from .exact import add_row, add_rows, block_rows, squared_distance, weight_of
from .frame import HUGE, Frame, place_centres, upper_bound
from .grid import snap_centres
from .groups import Groups
from .jit import kernel, routine
from .rounds import HELPING, close_round, join_round, leave_round, open_round
from .simd import get, maximum, minimum, put, sqrt
from .threads import WORTH_SHARING
from .tiles import new_workspace, row_work

# Why `iterate` returned.
CONVERGED = 0  # no row moved
STOPPED = 1  # it reached `max_iter` or a tolerance
EMPTY = 2  # a cluster has no rows
STALE = 3  # the totals must be summed afresh
PAUSED = 4  # it has used up its time slice

# Entries of the array `progress`.
ITERATIONS, SHIFT, GAIN = range(3)

FEW_VALUES = 4096  # with no more in X, the totals are summed afresh in each iteration


@kernel
def apply_moves(X: ndarray, weights: ndarray, bounds: Bounds, totals: ndarray) -> int:
    """Update the totals for the rows that moved, in row order, and count them."""
    moved = 0
    for block in range(len(bounds.tallies)):
        start = block * block_rows(X.shape[1])
        for move in range(start, start + get(bounds.tallies, 2 * block)):
            i = move + get(bounds.moves, 2 * move)
            weight = weight_of(weights, i)
            if weight > 0:
                moved += 1
                old = np.int64(get(bounds.moves, 2 * move + 1))
                if old < len(totals):
                    add_row(X, i, -weight, -1.0, totals, old)
                add_row(X, i, weight, 1.0, totals, np.int64(get(bounds.labels, i)))
        put(bounds.tallies, 2 * block, 0)
    return moved


@routine
def _sum_afresh(X: ndarray, weights: ndarray, bounds: Bounds, totals: ndarray) -> None:
    for at in range(totals.size):
        put(totals, at, 0.0)
    add_rows(X, weights, bounds.labels, 0, len(X), totals, 0)


@routine
def _take_means(totals: ndarray, peaks: ndarray, means: ndarray) -> int:
    """Fill `means` and return -1, or say why it can't be trusted: EMPTY or STALE."""
    k, d = means.shape
    trouble = -1
    for j in range(k):
        if get(totals, j * (d + 2) + d + 1) == 0:
            trouble = maximum(trouble, EMPTY)
            continue
        mass, size = get(totals, j * (d + 2) + d), 0.0
        for f in range(d):
            put(means, j * d + f, get(totals, j * (d + 2) + f) / mass)
        for f in range(d):
            size += abs(get(totals, j * (d + 2) + f))
        # When a huge row or weight leaves, its rounding error stays behind.
        if size < 1e-5 * get(peaks, 2 * j) or mass < 1e-5 * get(peaks, 2 * j + 1):
            trouble = STALE
        put(peaks, 2 * j, maximum(size, get(peaks, 2 * j)))
        put(peaks, 2 * j + 1, maximum(mass, get(peaks, 2 * j + 1)))
    return trouble


@routine
def _extrapolate(
    means: ndarray, last_means: ndarray, share: float, on_sphere: bool, centres: ndarray
) -> None:
    """Carry the means on by a share of their last step, and back to the sphere if there is one."""
    k, d = means.shape
    for j in range(k):
        norm = 0.0
        for at in range(j * d, (j + 1) * d):
            mean = get(means, at)
            put(means, at, mean + share * (mean - get(last_means, at)))
            put(last_means, at, mean)
        if on_sphere:
            for at in range(j * d, (j + 1) * d):
                norm += get(means, at) * get(means, at)
            for at in range(j * d, (j + 1) * d):
                put(means, at, get(means, at) / sqrt(norm) if norm > 1e-200 else get(centres, at))


@kernel
def move_centres(
    targets: ndarray,
    centres: ndarray,
    totals: ndarray,
    frame: Frame,
    bounds: Bounds,
    groups: Groups,
    progress: ndarray,
) -> None:
    """Move the centres to the targets, and prepare the bounds. A NaN centre is one just added."""
    k, d = centres.shape
    shift = gain = top_drift = 0.0
    for j in range(k):
        squared, drift = squared_distance(targets, j, centres, j), 0.0
        if squared != 0:
            drift = minimum(upper_bound(squared, frame), 10 * HUGE)
            shift += squared
            gain += squared * get(totals, j * (d + 2) + d)
            for f in range(d):
                put(centres, j * d + f, get(targets, j * d + f))
        put(bounds.motion, 4 * j + DRIFT, drift)
        top_drift = maximum(top_drift, drift)
    put(bounds.motion, 4 * k, top_drift)
    put(progress, SHIFT, shift)
    put(progress, GAIN, gain)
    place_centres(centres, frame)
    snap_centres(k, frame)
    survey_motion(k, frame, bounds, groups, new_workspace(frame))


@kernel
def iterate(
    X: ndarray,
    weights: ndarray,
    centres: ndarray,
    means: ndarray,
    last_means: ndarray,
    totals: ndarray,
    peaks: ndarray,
    frame: Frame,
    bounds: Bounds,
    groups: Groups,
    progress: ndarray,
    max_iter: int,
    least_shift: float,
    least_gain: float,
    momentum: float,
    on_sphere: bool,
    sync: ndarray,
    time_slice: int,
) -> int:
    """Alternate means and labels, from labels that match the centres."""
    (n, d), k = X.shape, len(centres)
    while time_slice == HELPING and join_round(sync, len(bounds.tallies)):
        reassign(X, centres, frame, bounds, groups, False, sync)
        leave_round(sync)
    work = 0.0
    while work < time_slice:
        moved = suspects = 0
        for block in range(len(bounds.tallies)):
            moved += get(bounds.tallies, 2 * block)
            suspects += get(bounds.tallies, 2 * block + 1)
        if moved > n // 4 and moved * d > WORTH_SHARING:
            return STALE
        apply_moves(X, weights, bounds, totals)
        if X.size <= FEW_VALUES:
            _sum_afresh(X, weights, bounds, totals)
        if get(progress, ITERATIONS) >= max_iter:
            return STOPPED
        trouble = _take_means(totals, peaks, means)
        if trouble >= 0:
            return trouble
        if get(progress, SHIFT) <= least_shift or get(progress, GAIN) <= least_gain:
            return STOPPED
        if momentum:
            share = momentum if get(progress, SHIFT) < np.inf else 0.0
            _extrapolate(means, last_means, share, on_sphere, centres)
        move_centres(means, centres, totals, frame, bounds, groups, progress)
        put(progress, ITERATIONS, get(progress, ITERATIONS) + 1)
        if get(progress, SHIFT) == 0:
            return CONVERGED
        work += 1.5 * n + suspects * row_work(d, k)
        open_round(sync)
        reassign(X, centres, frame, bounds, groups, False, sync)
        close_round(sync)
    return PAUSED
