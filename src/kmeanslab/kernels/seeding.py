"""D² seeding: drawing rows by their distance from the centres so far, and admitting the best."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, squared_distance, weight_of
from .frame import HUGE, SCALE, Frame, at_most, error_of
from .jit import inlined, kernel, routine
from .simd import (
    bits,
    fma,
    gather_column,
    get,
    load,
    lowest_bit,
    maximum,
    minimum,
    put,
    splat,
    store,
    total,
    where,
)
from .threads import claimed
from .tiles import (
    LANES,
    Workspace,
    fill_tile,
    list_flagged,
    new_workspace,
    pad_rows,
    tile_distances,
)


class Cover(NamedTuple):
    """How well the centres so far cover the rows, which are padded to a multiple of 8."""

    owner: ndarray  # each row's nearest centre
    squared: ndarray  # its exact squared distance, in one column
    block_mass: ndarray  # the weighted sum of those in each block
    safe: ndarray  # for each centre: within this squared distance, no candidate takes a row from it


class Trial(NamedTuple):
    """What trying a few candidates for the next centre found."""

    rows: ndarray  # blocks × the rows that weren't safe, counted from the block's start
    counts: ndarray  # how many those are
    takers: ndarray  # candidates × blocks × a bit for each of those rows that it might take
    gains: ndarray  # blocks × candidates × lanes


@kernel
def draw_rows(
    X: ndarray, weights: ndarray, cover: Cover, draws: ndarray, candidates: ndarray
) -> None:
    """Fill `candidates` with rows, drawn by weight × squared distance from numbers in [0, 1)."""
    size, d, mass = block_rows(X.shape[1]), X.shape[1], 0.0
    for block in range(len(cover.block_mass)):
        mass += get(cover.block_mass, block)
    for c in range(len(draws)):
        # Rounding may leave the target past the end: the last row that has mass then wins.
        target, chosen, row = get(draws, c) * mass, 0, 0
        for block in range(len(cover.block_mass)):
            part = get(cover.block_mass, block)
            if part > 0:
                chosen = block
                if target < part:
                    break
                target -= part
        for i in range(chosen * size, minimum((chosen + 1) * size, len(X))):
            part = weight_of(weights, i) * get(cover.squared, i)
            if part > 0:
                row = i
                if target < part:
                    break
                target -= part
        for f in range(d):
            put(candidates, c * d + f, get(X, row * d + f))


@kernel
def find_safe_radii(centres: ndarray, count: int, candidates: ndarray, safe: ndarray) -> None:
    """A row can go over to a candidate only if it is more than half as far from its centre."""
    for j in range(count):
        nearest = np.inf
        for c in range(len(candidates)):
            nearest = minimum(nearest, squared_distance(candidates, c, centres, j))
        put(safe, j, 0.2499 * nearest)


@inlined
def _list_unsafe(start: int, stop: int, cover: Cover, space: Workspace) -> int:
    for first in range(start, stop, 64):
        flags = 0
        for i in range(first, minimum(first + 64, stop), 8):
            safe = gather_column(cover.safe, cover.owner, i, 0, cover.safe)
            flags |= bits(load(cover.squared, i) > safe) << (i - first)
        put(space.flags, (first - start) >> 6, flags)
    return list_flagged(start, stop, space)


@routine
def _try_block(
    X: ndarray,
    block: int,
    weights: ndarray,
    cover: Cover,
    frame: Frame,
    trial: Trial,
    space: Workspace,
) -> None:
    size, blocks, trials = block_rows(X.shape[1]), len(cover.block_mass), len(trial.takers)
    scale, error, own = get(frame.numbers, SCALE), error_of(frame), space.verdict
    count = _list_unsafe(block * size, minimum((block + 1) * size, len(X)), cover, space)
    pad_rows(space.rows, count)
    put(trial.counts, block, count)
    for c in range(count):
        put(trial.rows, block * size + c, get(space.rows, c) - block * size)
    for c in range(trials):
        store(trial.gains, (block * trials + c) * LANES, splat(own, 0.0))
    for first in range(0, count, LANES):
        fill_tile(X, space.rows, first, frame, space.tile)
        tile_distances(space.tile, X.shape[1], frame.points, space.distances)
        for half in range(0, LANES, 8):
            exact = gather_column(cover.squared, space.rows, first + half, 0, cover.squared)
            store(own, half, exact * scale * scale)
        store(own, LANES, splat(own, 1.0))
        if len(weights) or first + LANES > count:
            for r in range(LANES):
                weight = weight_of(weights, get(space.rows, first + r))
                put(own, LANES + r, weight if first + r < count else 0.0)
        squared, weight_vector = load(own, 0), load(own, LANES)
        # A candidate that is measured beyond this is truly farther than the row's own centre.
        reach = at_most(squared, error) * (1 + error[0])
        reach = where(reach < HUGE, reach * reach, np.inf)
        for c in range(trials):
            distance, at = load(space.distances, c * LANES), (block * trials + c) * LANES
            store(
                trial.gains,
                at,
                fma(maximum(squared - distance, 0.0), weight_vector, load(trial.gains, at)),
            )
            stays = bits(distance > reach) & bits(distance < np.inf)
            put(trial.takers, ((c * blocks + block) * size + first) >> 4, ~stays)


@kernel
def try_candidates(
    X: ndarray, weights: ndarray, cover: Cover, frame: Frame, trial: Trial, tickets: ndarray
) -> None:
    """Estimate what each of the frame's points would save, and note which rows it might take."""
    space = new_workspace(frame)
    for block in claimed(tickets, len(cover.block_mass)):
        _try_block(X, block, weights, cover, frame, trial, space)


@kernel
def best_candidate(trial: Trial) -> int:
    (blocks, trials, _), winner, best = trial.gains.shape, 0, 0.0
    for c in range(trials):
        gain = 0.0
        for block in range(blocks):
            gain += total(load(trial.gains, (block * trials + c) * LANES))
        if gain > best:
            winner, best = c, gain
    return winner


@routine
def _admit_block(
    X: ndarray,
    block: int,
    weights: ndarray,
    centres: ndarray,
    new: int,
    cover: Cover,
    trial: Trial,
    winner: int,
    space: Workspace,
) -> None:
    size, count = block_rows(X.shape[1]), 0
    start, stop = block * size, minimum((block + 1) * size, len(X))
    if winner < 0:
        count = _list_unsafe(start, stop, cover, space)
    else:
        tried, takers = get(trial.counts, block), winner * len(cover.block_mass) * size + start
        for first in range(0, tried, LANES):
            lanes = (
                get(trial.takers, (takers + first) >> 4) & (1 << minimum(tried - first, LANES)) - 1
            )
            while lanes:
                put(space.rows, count, start + get(trial.rows, start + first + lowest_bit(lanes)))
                lanes &= lanes - 1
                count += 1
    for c in range(count):
        i = get(space.rows, c)
        distance, before = squared_distance(X, i, centres, new), get(cover.squared, i)
        owner = get(cover.owner, i)
        put(cover.owner, i, owner + (new - owner) * (distance < before))
        put(cover.squared, i, minimum(distance, before))
    if count:
        put(cover.block_mass, block, _weighted_sum(cover.squared, weights, start, stop))


@kernel
def admit(
    X: ndarray,
    weights: ndarray,
    centres: ndarray,
    new: int,
    cover: Cover,
    frame: Frame,
    trial: Trial,
    winner: int,
    tickets: ndarray,
) -> None:
    """Give centre `new` the rows that are nearer to it. `winner` is its place in a trial, or -1."""
    space = new_workspace(frame)
    for block in claimed(tickets, len(cover.block_mass)):
        _admit_block(X, block, weights, centres, new, cover, trial, winner, space)


@routine
def _weighted_sum(values: ndarray, weights: ndarray, start: int, stop: int) -> float:
    sums, whole = splat(values, 0.0), start + ((stop - start) & -8)
    for i in range(start, whole, 8):
        sums = sums + (load(values, i) * load(weights, i) if len(weights) else load(values, i))
    result = total(sums)
    for i in range(whole, stop):
        result += get(values, i) * weight_of(weights, i)
    return result
