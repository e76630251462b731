"""D² seeding: drawing rows by their distance from the centres so far, and admitting the best."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import block_rows, squared_distance, weight_of
from .jit import kernel, routine
from .simd import bits, get, load, lowest_bit, maximum, minimum, put, splat, sqrt, total, where
from .threads import claimed
from .tiles import (
    ABSOLUTE_ERROR,
    HUGE,
    LANES,
    RELATIVE_ERROR,
    SCALE,
    TINY,
    UP,
    Frame,
    fill_tile,
    new_workspace,
    pad_rows,
    tile_distances,
)


class Cover(NamedTuple):
    """How well the centres so far cover the rows."""

    owner: ndarray  # each row's nearest centre
    squared: ndarray  # its exact squared distance
    block_mass: ndarray  # the weighted sum of those in each block
    safe: ndarray  # for each centre: within this squared distance, no candidate takes a row from it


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


@routine
def _list_unsafe(start: int, stop: int, cover: Cover, rows: ndarray) -> int:
    count = 0
    for i in range(start, stop):
        put(rows, count, i)
        count += get(cover.squared, i) > get(cover.safe, get(cover.owner, i))
    return count


@kernel
def try_candidates(
    X: ndarray,
    weights: ndarray,
    cover: Cover,
    frame: Frame,
    gains: ndarray,
    takers: ndarray,
    tickets: ndarray,
) -> None:
    """Estimate each candidate's gain in each block, and note which rows it might take.

    `takers[c, block]` has 16 bits for each tile of the block's unsafe rows.
    """
    space, size = new_workspace(frame.points), block_rows(X.shape[1])
    blocks, scale, own = len(cover.block_mass), get(frame.numbers, SCALE), space.verdict
    for block in claimed(tickets, blocks):
        count = _list_unsafe(block * size, minimum((block + 1) * size, len(X)), cover, space.rows)
        pad_rows(space.rows, count)
        for first in range(0, count, LANES):
            fill_tile(X, space.rows, first, frame, space.tile)
            tile_distances(space.tile, frame.points, space.distances)
            for r in range(LANES):
                i = get(space.rows, first + r)
                put(own, r, get(cover.squared, i) * scale * scale)
                put(own, LANES + r, weight_of(weights, i) if first + r < count else 0.0)
            squared, weight = load(own, 0), load(own, LANES)
            reach = (sqrt(squared) * UP + TINY + get(frame.numbers, ABSOLUTE_ERROR)) * (
                1 + 2 * get(frame.numbers, RELATIVE_ERROR)
            )
            reach = where(reach < HUGE, reach * reach, np.inf)
            for c in range(len(takers)):
                distance, at = load(space.distances, c * LANES), block * len(takers) + c
                put(gains, at, get(gains, at) + total(maximum(squared - distance, 0.0) * weight))
                stays = bits(where(distance < np.inf, distance, 0.0) > reach)
                put(takers, ((c * blocks + block) * size + first) // LANES, ~stays)


@kernel
def admit(
    X: ndarray,
    weights: ndarray,
    centres: ndarray,
    new: int,
    cover: Cover,
    takers: ndarray,
    tickets: ndarray,
) -> None:
    """Give centre `new` the rows that are nearer to it. `takers`, unless empty, rules some out."""
    size = block_rows(X.shape[1])
    rows = np.empty(size + 1, np.int64)
    for block in claimed(tickets, len(cover.block_mass)):
        start, stop = block * size, minimum((block + 1) * size, len(X))
        count, changed = _list_unsafe(start, stop, cover, rows), new == 0
        for first in range(0, count, LANES):
            lanes = (1 << minimum(count - first, LANES)) - 1
            if takers.size:
                lanes &= np.int64(get(takers, (start + first) // LANES))
            while lanes:
                i = get(rows, first + lowest_bit(lanes))
                lanes &= lanes - 1
                distance = squared_distance(X, i, centres, new)
                if distance < get(cover.squared, i):
                    put(cover.squared, i, distance)
                    put(cover.owner, i, new)
                    changed = True
        if changed:
            put(cover.block_mass, block, _weighted_sum(cover.squared, weights, start, stop))


@routine
def _weighted_sum(values: ndarray, weights: ndarray, start: int, stop: int) -> float:
    sums, whole = splat(values, 0.0), start + ((stop - start) & -8)
    for i in range(start, whole, 8):
        sums = sums + (load(values, i) * load(weights, i) if len(weights) else load(values, i))
    result = total(sums)
    for i in range(whole, stop):
        result += get(values, i) * weight_of(weights, i)
    return result
