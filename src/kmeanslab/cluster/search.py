"""Split-and-merge: moves that take Lloyd out of a local minimum.

docs/algorithms.md describes the search.
"""

import numpy as np
from numpy import ndarray

from ..kernels.moves import Merges, find_partners, merge_cheapest, pick_rows
from ..kernels.threads import share
from .assign import (
    all_distances,
    distinct_rows,
    earlier_gaps,
    label_means,
    own_distances,
    scan_work,
)
from .lloyd import BaseLloyd
from .result import History
from .rows import AnyRows, take_points

ROUNDS = 5  # at k = 25. More clusters need fewer, since each round then makes many moves.
ITERATIONS = 7  # of Lloyd after each split and each merge
MOMENTUM = 0.5
FIRST_DEPTH, LAST_DEPTH = 0.25, 0.05  # the share of the clusters that a round splits
GREAT_GAIN = 0.02  # a round that gains this share of the cost is repeated
SAME_MINIMUM = 3e-5  # costs that differ by a smaller share
LOOSE = 1e-4  # Lloyd stops when an update gains less than this share of one cluster's cost
STEP = 0.1  # a new centre starts this share of the way from its parent to a row
# After the first round, the clusters to split and to merge are ranked with this much Gumbel noise
# on the logarithms of their scores, so that each round tries something else. That of the merges is
# divided by k, since among many merges a few poor ones spoil a round.
SPLIT_NOISE, MERGE_NOISE = 0.4, 4
WALK = 0.004  # the search goes on from a worse state if it is within this share of the best
CHEAP_SCAN = 2e6  # nanoseconds


def paper_move(X: AnyRows, weights: ndarray, centres: ndarray, labels: ndarray) -> ndarray:
    """Paper A's move: split the largest cluster in two, then merge the two closest of the others.

    The paper doesn't say how to split. We cut across the line to the cluster's farthest row.
    """
    k = len(centres)
    if k < 2:
        return centres
    mass = np.bincount(labels, weights if len(weights) else None, k).astype(np.float64)
    largest = int(mass.argmax())
    inside = labels == largest
    if len(weights):
        inside &= weights > 0
    farthest = take_points(X, np.argmax(own_distances(X, centres, labels) * inside))
    step = 0.01 * (farthest - centres[largest])
    poles = all_distances(X, np.stack([centres[largest] - step, centres[largest] + step]))
    halves, half_mass = label_means(X, np.where(inside, poles.argmin(axis=1), -1), 2, weights)
    if not half_mass.all():
        return centres
    centres, mass = np.vstack([centres, halves[1]]), np.append(mass, half_mass[1])
    centres[largest], mass[largest] = halves[0], half_mass[0]
    neighbours, gaps = earlier_gaps(centres[:k])
    to_new = all_distances(centres[k:], centres[:k])[0]
    to_new[largest] = np.inf  # the two halves stay apart
    neighbours, gaps = np.append(neighbours, to_new.argmin()), np.append(gaps, to_new.min())
    second = np.lexsort((neighbours, gaps))[0]
    first = neighbours[second]
    share = mass[second] / (mass[first] + mass[second]) if mass[second] else 0.0
    centres[first] += share * (centres[second] - centres[first])
    centres[second] = centres[k]
    return centres[:k]


def _split(
    state: BaseLloyd, costs: ndarray, count: int, noise: float, rng: np.random.Generator
) -> None:
    """Add a centre to each of the costliest clusters, on the way to one of its costly rows."""
    k = len(state.centres)
    cluster_costs, rows = pick_rows(costs, state.labels, rng.random(k))
    chosen = np.argsort(-cluster_costs * np.exp(noise * rng.gumbel(size=k)), kind="stable")[:count]
    parents = state.centres[chosen]
    state.select(np.arange(k), parents + STEP * (take_points(state.X, rows[chosen]) - parents))


def _merge(state: BaseLloyd, count: int, noise: float, rng: np.random.Generator) -> None:
    """Merge the pairs of clusters that raise the cost least."""
    means, mass = state.means()
    k, d = means.shape
    bias = np.exp(noise * rng.gumbel(size=k))
    merges = Merges(bias, np.zeros(k, np.int64), np.empty(k), np.zeros(k, np.int64))
    share(k * k * (4 + d / 6), find_partners, means, mass, merges)
    merge_cheapest(means, mass, merges, count)
    is_merged = (merges.changed_at > 0) & (merges.partners >= 0)
    state.select(np.flatnonzero(merges.changed_at == 0), means[is_merged])


def hasten(state: BaseLloyd, iterations: int, cost: float = 0.0) -> None:
    """A few iterations with momentum, or fewer if they gain next to nothing of that cost."""
    state.run(iterations, least_gain=LOOSE * cost / len(state.centres), momentum=MOMENTUM)


def _depths(k: int, rounds: int) -> list[int]:
    """How many clusters each round splits: many while there is much to mend, and then few."""
    first, last = FIRST_DEPTH * k + 2, LAST_DEPTH * k + 1
    return [round(first * (last / first) ** (r / max(rounds - 1, 1))) for r in range(rounds)]


def search(
    state: BaseLloyd,
    rng: np.random.Generator,
    history: History,
    max_iter: int = 300,
    effort: float = 1,
) -> float:
    """Split, iterate, merge and iterate, in rounds. End in the best state seen, and give its cost.

    `effort` multiplies the number of rounds, and lets each iterate for longer. More than 1 counts
    only where rounds are cheap.
    """
    k = len(state.centres)
    if scan_work(state.X, k) > CHEAP_SCAN:
        effort = min(effort, 1)
    depths = _depths(k, max(1, round(ROUNDS * effort * (25 / max(k, 10)) ** 0.25)))
    deepest = min(k, len(distinct_rows(state.X, state.weights, k + depths[0])) - k)
    iterations = min(max_iter, round(ITERATIONS * effort**0.7))
    costs = state.row_costs()
    best_cost = cost = float(costs.sum())
    history.note(cost, "iterating")
    best_centres, done, returns = state.centres.copy(), 0, 0
    # Falling back into the same minimum suggests that there are few others.
    while k > 1 and deepest > 0 and done < len(depths) and returns < effort * (1 + (k > 4)):
        count = min(depths[done], deepest)
        _split(state, costs, count, SPLIT_NOISE * (done > 0), rng)
        hasten(state, iterations, best_cost)
        _merge(state, count, MERGE_NOISE / max(k, 8) * (done > 0), rng)
        hasten(state, iterations, best_cost)
        costs = state.row_costs()
        cost = float(costs.sum())
        history.note(cost, "searching")
        done += effort < 1 or cost >= best_cost * (1 - GREAT_GAIN)
        if abs(cost - best_cost) <= SAME_MINIMUM * best_cost:
            returns += 1
        elif cost < best_cost:
            returns = 0
        if cost < best_cost:
            best_cost, best_centres = cost, state.centres.copy()
        elif cost > best_cost * (1 + WALK):
            state.move_to(best_centres)
            costs, cost = state.row_costs(), best_cost
    if cost > best_cost:
        state.move_to(best_centres)
    return best_cost
