"""The cheapest assignment of rows to clusters of limited size, by successive shortest paths.

Each cluster has a price, and each row is where its cost plus the price is least. That is optimal
once all clusters with a positive price are full, all with a negative one are at their minimum, and
the rest lie between. The flow network has a node for each cluster and one for the sink. The edge
from a to b stands for the row of a that loses least by going to b, so a path is found among k + 1
nodes, however many rows there are.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .jit import inlined, kernel, routine
from .simd import get, maximum, minimum, put


class Members(NamedTuple):
    """Each cluster's rows, in pages. When a row leaves, only its page has to be read again."""

    slots: ndarray  # pages × rows; a free slot holds -2 less the cluster's next free slot
    free: ndarray  # each cluster's first free slot, or -1
    first_page: ndarray  # for each cluster, or -1; the last entry counts the pages in use
    next_page: ndarray
    page_losses: ndarray  # pages × clusters: the least that one of its rows loses by going there
    losses: ndarray  # clusters × clusters: the same over all of a cluster's pages


@inlined
def _lower(losses: ndarray, at: int, costs: ndarray, i: int, own: float) -> None:
    k = costs.shape[1]
    for b in range(k):
        put(losses, at * k + b, minimum(get(costs, i * k + b) - own, get(losses, at * k + b)))


@routine
def _join(costs: ndarray, i: int, a: int, members: Members) -> None:
    k, size = costs.shape[1], members.slots.shape[1]
    if get(members.free, a) < 0:
        page = get(members.first_page, k)
        put(members.first_page, k, page + 1)
        put(members.next_page, page, get(members.first_page, a))
        put(members.first_page, a, page)
        for slot in range(page * size, (page + 1) * size):
            put(members.slots, slot, -2 - get(members.free, a))
            put(members.free, a, slot)
    slot = get(members.free, a)
    put(members.free, a, -2 - get(members.slots, slot))
    put(members.slots, slot, i)
    _lower(members.page_losses, slot // size, costs, i, get(costs, i * k + a))
    _lower(members.losses, a, costs, i, get(costs, i * k + a))


@routine
def _leave(costs: ndarray, a: int, b: int, members: Members) -> int:
    """Take out of cluster a the row that loses least by going to b, and return it."""
    k, size = costs.shape[1], members.slots.shape[1]
    loss, page, row = get(members.losses, a * k + b), get(members.first_page, a), -1
    while get(members.page_losses, page * k + b) != loss:
        page = get(members.next_page, page)
    for other in range(k):
        put(members.page_losses, page * k + other, np.inf)
        put(members.losses, a * k + other, np.inf)
    for slot in range(page * size, (page + 1) * size):
        i = get(members.slots, slot)
        if i < 0:
            continue
        if row < 0 and get(costs, i * k + b) - get(costs, i * k + a) == loss:
            row = i
            put(members.slots, slot, -2 - get(members.free, a))
            put(members.free, a, slot)
        else:
            _lower(members.page_losses, page, costs, i, get(costs, i * k + a))
    page = get(members.first_page, a)
    while page >= 0:
        _lower(members.losses, a, members.page_losses, page, 0.0)
        page = get(members.next_page, page)
    return row


class Network(NamedTuple):
    """Each array has an entry for each cluster, and a last one for the sink."""

    prices: ndarray
    quotas: ndarray  # the flow from each cluster to the sink, which is always within the limits
    surplus: ndarray  # what flows in, less what flows out
    reach: ndarray  # the length of the shortest path found so far
    parents: ndarray
    is_settled: ndarray


@routine
def _find_path(source: int, least: int, most: int, losses: ndarray, net: Network) -> int:
    """Dijkstra's search for the nearest node that lacks rows. Prices then make the path free."""
    k, a = len(losses), source
    for b in range(k + 1):
        put(net.reach, b, 0.0 if b == source else np.inf)
        put(net.is_settled, b, 0)
    while get(net.surplus, a) >= 0:
        put(net.is_settled, a, 1)
        here, price, nearest, best = get(net.reach, a), get(net.prices, a), -1, np.inf
        for b in range(k + 1):
            if get(net.is_settled, b):
                continue
            if a == k:
                loss = 0.0 if get(net.quotas, b) > least else np.inf
            elif b == k:
                loss = 0.0 if get(net.quotas, a) < most else np.inf
            else:
                loss = get(losses, a * k + b)
            length = here + maximum(loss + (get(net.prices, b) - price), 0.0)
            if length < get(net.reach, b):
                put(net.reach, b, length)
                put(net.parents, b, a)
            length = get(net.reach, b)
            if length < best or (length == best and get(net.surplus, b) < 0):
                nearest, best = b, length
        a = nearest
    for b in range(k + 1):
        if get(net.is_settled, b):
            put(net.prices, b, get(net.prices, b) + (get(net.reach, a) - get(net.reach, b)))
    return a


@kernel
def cheapest_labels(costs: ndarray, prices: ndarray, labels: ndarray) -> None:
    """Where each row's cost plus the price is least."""
    n, k = costs.shape
    for i in range(n):
        label, best = 0, np.inf
        for j in range(k):
            cost = get(costs, i * k + j) + get(prices, j)
            label = j if cost < best else label
            best = minimum(cost, best)
        put(labels, i, label)


@kernel
def balance(
    costs: ndarray, least: int, most: int, labels: ndarray, members: Members, net: Network
) -> bool:
    """Move rows until no node has a surplus. Return False if it paused, and needs new `members`."""
    n, k = costs.shape
    for i in range(n):
        _join(costs, i, np.int64(get(labels, i)), members)
    work = 0
    for source in range(k + 1):
        while get(net.surplus, source) > 0:
            work += k * k
            if get(members.first_page, k) + k > len(members.slots) or work > 2e8 + 50 * n * k:
                return False
            b = _find_path(source, least, most, members.losses, net)
            put(net.surplus, b, get(net.surplus, b) + 1)
            put(net.surplus, source, get(net.surplus, source) - 1)
            while b != source:  # from the far end, so that no row moves twice
                a = get(net.parents, b)
                if a == k:
                    put(net.quotas, b, get(net.quotas, b) - 1)
                elif b == k:
                    put(net.quotas, a, get(net.quotas, a) + 1)
                else:
                    i = _leave(costs, a, b, members)
                    _join(costs, i, b, members)
                    put(labels, i, b)
                b = a
    return True
