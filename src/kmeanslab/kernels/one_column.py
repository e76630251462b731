"""The dynamic programme for sorted values, where each cluster is a run of neighbours.

The usual prefix sums give a run's cost as a difference of large numbers, so one far value or heavy
weight spoils every cost. Here runs are only ever joined, by sums of terms that are not negative.
Any run is the tail of a block of values, some whole blocks, and the head of another block.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .jit import inlined, kernel
from .simd import get, highest_bit, maximum, minimum, put

# A run's weight, the distances from its first value to its mean and from there to the value that
# follows the run, and its cost. Arrays of runs have these four columns.
type Run = tuple[float, float, float, float]
EMPTY = 0.0, 0.0, 0.0, 0.0
BLOCK = 64
# Of starts whose costs differ only by rounding, the last is chosen. It limits the search for the
# earlier ends, whose costs may be far smaller than that rounding.
TIE = 1 - 1e-13


class Runs(NamedTuple):
    """For each value: its own run, and the runs that its block has before it and from it on."""

    singles: ndarray
    heads: ndarray
    tails: ndarray
    # The same two for whole blocks, in groups of 1, 2, 4 and so on: levels × blocks × 4.
    block_heads: ndarray
    block_tails: ndarray


@inlined
def _read(runs: ndarray, i: int) -> Run:
    return get(runs, 4 * i), get(runs, 4 * i + 1), get(runs, 4 * i + 2), get(runs, 4 * i + 3)


@inlined
def _write(runs: ndarray, i: int, run: Run) -> None:
    for column in range(4):
        put(runs, 4 * i + column, run[column])


@inlined
def _join(left: Run, right: Run) -> Run:
    weight, gap = maximum(left[0] + right[0], 1e-300), left[2] + right[1]
    to_mean, from_mean = gap * (right[0] / weight), gap * (left[0] / weight)
    cost = left[3] + right[3] + left[0] * gap * to_mean
    return left[0] + right[0], left[1] + to_mean, right[2] + from_mean, cost


@kernel
def join_within_groups(runs: ndarray, size: int, heads: ndarray, tails: ndarray) -> None:
    """Join the runs before each, and those from it on, within consecutive groups of `size`."""
    for first in range(0, len(runs), size):
        stop, head, tail = minimum(first + size, len(runs)), EMPTY, EMPTY
        for i in range(first, stop):
            _write(heads, i, head)
            head = _join(head, _read(runs, i))
            mirrored = first + stop - 1 - i
            tail = _join(_read(runs, mirrored), tail)
            _write(tails, mirrored, tail)


@inlined
def _from_edge(runs: Runs, edge: int, end: int) -> Run:
    """The run from the start of a block up to `end`."""
    first, last, head = edge // BLOCK, end // BLOCK, _read(runs.heads, end)
    if first == last:
        return head
    level = highest_bit(first ^ last) * runs.block_heads.shape[1]
    blocks = _join(_read(runs.block_tails, level + first), _read(runs.block_heads, level + last))
    return _join(blocks, head)


@inlined
def _best_start(runs: Runs, before: ndarray, low: int, high: int, end: int) -> tuple[int, float]:
    """Where from `low` to `high` the last cluster best starts, and the cost of all clusters."""
    start, least, own_edge = high, np.inf, end & -BLOCK
    if high >= own_edge:
        run = EMPTY
        for i in range(end - 1, maximum(low, own_edge) - 1, -1):
            run = _join(_read(runs.singles, i), run)
            if i <= high and get(before, i) + run[3] < least * TIE:
                start, least = i, get(before, i) + run[3]
        high = own_edge - 1
    while high >= low:
        edge = high & -BLOCK
        rest = _from_edge(runs, edge + BLOCK, end)
        for i in range(high, maximum(low, edge) - 1, -1):
            cost = get(before, i) + _join(_read(runs.tails, i), rest)[3]
            if cost < least * TIE:
                start, least = i, cost
        high = edge - 1
    return start, least


@kernel
def add_cluster(
    runs: Runs, before: ndarray, first: int, last: int, after: ndarray, starts: ndarray
) -> None:
    """From `before[end]`, the least cost of the values before `end`, get that with a cluster more.

    `starts[end]` is where the new cluster starts. It never falls as `end` rises, so each end is
    searched only between its neighbours in a coarser grid. Ends go from `first` to `last`.
    """
    step = 1 << highest_bit(last - first + 1)
    while step:
        for end in range(first + step - 1, last + 1, 2 * step):
            low = np.int64(get(starts, end - step)) if end - step >= first else 0
            high = minimum(end - 1, get(starts, end + step) if end + step <= last else end)
            start, cost = _best_start(runs, before, low, high, end)
            put(starts, end, start)
            put(after, end, cost)
        step >>= 1
