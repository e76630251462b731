"""Split-and-merge: moves that take Lloyd out of a local minimum."""

import numpy as np
from numpy import ndarray

from ..arrays import frozen
from ..kernels.moves import pick_rows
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

DEPTH = 5  # clusters split at a time, at first
LEAST_GAIN = 3e-4  # a round that gains a smaller share of the cost counts as a failure
LOOSE = 1e-4  # Lloyd stops when an update gains less than this share of one cluster's cost
STEP = 0.05  # a new centre starts this share of the way from its parent to a row
# After a failure, the clusters to split and to remove are ranked with this much Gumbel noise on the
# logarithms of their scores, so that the next round tries something else.
SPLIT_NOISE, MERGE_NOISE = 0.3, 0.1
WALK = 0.01  # the search goes on from a worse state if it is within this share of the best
CHEAP_SCAN = 2e6  # nanoseconds; below it, rounds are cheap and the search is more patient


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
    """Remove the centres that are missed least. Each one's nearest neighbour stays, to stand in."""
    centres = state.centres
    kept, shielded = np.ones(len(centres), bool), np.zeros(len(centres), bool)
    losses = state.removal_costs() * np.exp(noise * rng.gumbel(size=len(centres)))
    for centre in np.argsort(losses, kind="stable"):
        if shielded[centre]:
            continue
        kept[centre] = False
        if (count := count - 1) == 0:
            break
        gaps = all_distances(frozen(centres[centre : centre + 1]), centres)[0]
        shielded[np.where(kept, gaps, np.inf).argmin()] = True
    state.select(np.flatnonzero(kept))


def descend(state: BaseLloyd, history: History, max_iter: int = 300) -> float:
    """Run Lloyd until it gains little, and return the cost. Most of the gain comes early."""
    cost = float(state.row_costs().sum())
    history.note(cost, "iterating")
    for least_gain in (100 * LOOSE, LOOSE):
        state.run(max_iter, least_gain=least_gain * cost / len(state.centres))
        cost = float(state.row_costs().sum())
        history.note(cost, "iterating")
        if state.converged:
            break
    return cost


def search(
    state: BaseLloyd,
    rng: np.random.Generator,
    history: History,
    max_iter: int = 300,
    effort: int = 2,
) -> None:
    """Split, run Lloyd, merge, run Lloyd, until that stops paying. End in the best state seen.

    `effort` multiplies the number of rounds that may fail, where rounds are cheap.
    """
    X, weights, k = state.X, state.weights, len(state.centres)
    deepest = min(DEPTH, k, len(distinct_rows(X, weights, k + DEPTH)) - k)
    patience = DEPTH * (effort if scan_work(X, k) < CHEAP_SCAN else 1)
    costs = state.row_costs()
    best_cost = cost = float(costs.sum())
    best_centres, failures = state.centres.copy(), 0
    while k > 1 and deepest > 0 and patience > 0:
        count, least_gain = deepest - failures % deepest, LOOSE * best_cost / k
        _split(state, costs, count, SPLIT_NOISE * (failures > 0), rng)
        state.run(max_iter, least_gain=least_gain)
        _merge(state, count, MERGE_NOISE * (failures > 0), rng)
        state.run(max_iter, least_gain=least_gain)
        costs = state.row_costs()
        cost = float(costs.sum())
        history.note(cost, "searching")
        if cost >= best_cost * (1 - LEAST_GAIN):
            failures += 1
            # Falling back into the same minimum suggests that there are few others.
            patience -= 2 if abs(cost - best_cost) <= 1e-9 * best_cost else 1
        if cost < best_cost:
            best_cost, best_centres = cost, state.centres.copy()
        elif cost > best_cost * (1 + WALK):
            state.move_to(best_centres)
            costs, cost = state.row_costs(), best_cost
    if cost > best_cost:
        state.move_to(best_centres)
