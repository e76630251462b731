"""Loops that choose a search's next move."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .exact import squared_distance
from .jit import kernel, routine
from .memory import zeros
from .simd import get, maximum, minimum, put
from .threads import claimed

# With more values in the means, seeking a partner is dear, so one who lost theirs first lets
# others go ahead.
MANY_VALUES = 300_000


class Merges(NamedTuple):
    """An entry for each cluster."""

    bias: ndarray  # a factor on its rises, by which a search varies its choices
    partners: ndarray  # starts as zeros
    rises: ndarray
    changed_at: ndarray  # the number of the last merge that it took part in, or 0


@kernel
def pick_rows(costs: ndarray, labels: ndarray, draws: ndarray) -> tuple[ndarray, ndarray]:
    """Each cluster's cost, and one of its rows drawn by cost from its number in [0, 1)."""
    k = len(draws)
    sums, left, rows = zeros(k, np.float64), zeros(k, np.float64), zeros(k, np.int64)
    for i in range(len(costs)):
        put(sums, get(labels, i), get(sums, get(labels, i)) + get(costs, i))
    for j in range(k):
        put(left, j, get(sums, j) * get(draws, j))
    for i in range(len(costs)):
        j = get(labels, i)
        if get(left, j) >= 0:
            put(rows, j, i)
            put(left, j, get(left, j) - get(costs, i))
    return sums, rows


@routine
def _find_partners(first: int, stop: int, means: ndarray, mass: ndarray, merges: Merges) -> None:
    """For a few clusters at once, so that each other mean is fetched from memory only once."""
    for j in range(first, stop):
        put(merges.partners, j, j)
    for other in range(len(means)):
        for j in range(first, stop if get(merges.partners, other) >= 0 else first):
            share = get(mass, j) / maximum(get(mass, j) + get(mass, other), 1e-300)
            rise = share * get(mass, other) * squared_distance(means, j, means, other)
            rise *= get(merges.bias, j)
            if other != j and (get(merges.partners, j) == j or rise < get(merges.rises, j)):
                put(merges.rises, j, rise)
                put(merges.partners, j, other)


@kernel
def find_partners(means: ndarray, mass: ndarray, merges: Merges, tickets: ndarray) -> None:
    """For each cluster, the one whose merging with it raises the cost least (Ward's rule)."""
    for block in claimed(tickets, -(-len(means) // 8)):
        _find_partners(8 * block, minimum(8 * block + 8, len(means)), means, mass, merges)


@kernel
def merge_cheapest(means: ndarray, mass: ndarray, merges: Merges, count: int) -> None:
    """Make `count` merges, the cheapest first. A cluster that is taken in gets the partner -1."""
    k, d = means.shape
    found_at, has_waited, now = zeros(k, np.int64), zeros(k, np.int64), 0
    while now < count:
        j = -1
        for other in range(k):
            if get(merges.partners, other) >= 0 and (
                j < 0 or get(merges.rises, other) < get(merges.rises, j)
            ):
                j = other
        partner = get(merges.partners, j)
        # A merge makes no other one cheaper, so a partner is sought anew only when its turn comes.
        if maximum(get(merges.changed_at, j), get(merges.changed_at, partner)) > get(found_at, j):
            if means.size > MANY_VALUES and not get(has_waited, j):
                put(merges.rises, j, 2 * get(merges.rises, j))
                put(has_waited, j, 1)
            else:
                _find_partners(j, j + 1, means, mass, merges)
                put(found_at, j, now)
            continue
        now += 1
        put(mass, partner, get(mass, partner) + get(mass, j))
        share = get(mass, j) / maximum(get(mass, partner), 1e-300)
        for f in range(d):
            mean = get(means, partner * d + f)
            put(means, partner * d + f, mean + share * (get(means, j * d + f) - mean))
        put(merges.partners, j, -1)
        put(merges.changed_at, j, now)
        put(merges.changed_at, partner, now)
