"""Hard k-means from start to finish."""

from dataclasses import replace
from functools import cmp_to_key
from typing import Any

import numpy as np
from numpy import ndarray

from .assign import all_distances, assign, distinct_rows, mean_variance, nearest
from .lloyd import BaseLloyd
from .one_column import optimal_centres
from .problem import Problem
from .result import Clustering, History
from .rows import take_points
from .sample import sampled
from .search import hasten, paper_move, search
from .seeding import seed
from .sizes import Limits, SizedLloyd, size_limits

MANY_CLUSTERS = 12  # with fewer, a second search within the limits on size gains little
FEW_ROWS = 100  # with no more, single rows make many local minima, and a long search is cheap
FIRST_ITERATIONS = 5  # before the search
DEAR_SEEDING = 200_000  # with more values in the centres, a quick fit starts from random rows
QUICK_EFFORT, QUICK_ITERATIONS = 0.2, 2


def canonical_order(centres: ndarray) -> ndarray:
    """By the first column, then the second and so on, so that numbers don't depend on the seed."""
    order = np.argsort(centres[:, 0], kind="stable")
    if np.diff(centres[order, 0]).all():
        return order
    if centres.shape[1] <= 1000:  # lexsort takes kilobytes for each column
        return np.lexsort(centres.T[::-1])

    def compare(a: int, b: int) -> int:
        column = (centres[a] != centres[b]).argmax()
        return int(np.sign(centres[a, column] - centres[b, column]))

    return np.array(sorted(range(len(centres)), key=cmp_to_key(compare)))


def start_centres(problem: Problem, init: Any) -> ndarray:
    if isinstance(init, str):
        return seed(problem.X, problem.k, init, problem.rng, problem.weights)
    return problem.check_centres(init(problem.X, problem.k) if callable(init) else init)


def fit_distinct_rows(problem: Problem, init: Any = "") -> Clustering | None:
    """With no more distinct rows than k, they are the answer. Spare centres repeat the last."""
    X, k = problem.X, problem.k
    is_given = not (isinstance(init, str) or callable(init))
    rows = distinct_rows(X, problem.weights, k + (not is_given))
    if len(rows) > k - is_given:
        return None
    centres = problem.allowed(take_points(X, rows).astype(np.float64))
    centres = centres[canonical_order(centres)]
    if is_given:
        centres = centres[np.argsort(nearest(centres, problem.check_centres(init)), kind="stable")]
    details = {"distinct_centres": float(len(centres))}
    centres = centres[np.minimum(np.arange(k), len(centres) - 1)]
    return Clustering(centres, *assign(X, centres, problem.weights), details=details)


def _improve(
    state: BaseLloyd, problem: Problem, split_merge: bool | str, max_iter: int, least_shift: float
) -> None:
    if split_merge == "paper":
        state.run(max_iter, least_shift)
        state.move_to(
            state.allowed(paper_move(state.X, state.weights, state.centres, state.labels))
        )
    elif split_merge:
        effort, iterations = (1.0 if len(state.X) > FEW_ROWS else 5.0), FIRST_ITERATIONS
        if split_merge == "quick":
            effort, iterations = QUICK_EFFORT, QUICK_ITERATIONS
        hasten(state, min(max_iter, iterations))
        search(state, problem.rng, problem.history, max_iter, effort)


def _explore(
    problem: Problem, init: Any, split_merge: bool | str, max_iter: int, least_shift: float
) -> tuple[ndarray, BaseLloyd]:
    """The start, and a state on all rows that lacks only its last iterations.

    A search mends a poor start, so samples will do for it and for the seeding.
    """
    part = problem
    if split_merge in (True, "quick") and isinstance(init, str) and init == "k-means++":
        n, k = len(problem.X), problem.k
        rows = max(100 * k, 5000) if split_merge == "quick" else max(300 * k, 20_000, n // 16)
        part = sampled(problem, rows)
        is_dear = split_merge == "quick" and k * problem.X.shape[1] > DEAR_SEEDING
        few = min(8 * k, 2 * k + 2000) + 1000
        start = start_centres(sampled(part, few), "random" if is_dear else "plain")
    else:
        start = start_centres(problem, init)
    state = part.lloyd(start)
    if split_merge is True and not isinstance(init, str):
        state.run(max_iter, least_shift)  # so that the search can only improve on plain Lloyd
    _improve(state, part, split_merge, max_iter, least_shift)
    if part is not problem:
        state = problem.lloyd(state.centres)
        cost = float(state.row_costs().sum())
        problem.history.note(cost, "iterating")
        hasten(state, min(max_iter, QUICK_ITERATIONS) if split_merge == "quick" else max_iter, cost)
    return start, state


def _improve_within(
    limits: Limits, free: BaseLloyd, problem: Problem, split_merge: bool | str, max_iter: int
) -> BaseLloyd:
    """Go on from a search without the limits, which is about ten times cheaper."""
    state = SizedLloyd(problem.X, free.centres, problem.weights, problem.on_sphere, limits)
    if (
        split_merge is True
        and problem.k >= MANY_CLUSTERS
        and not limits.are_met(free.labels, problem.k)
    ):
        _improve(state, problem, split_merge, max_iter, -1.0)
    return state


def _fit_once(
    problem: Problem,
    init: Any,
    split_merge: bool | str,
    max_iter: int,
    least_shift: float,
    limits: Limits | None,
) -> Clustering:
    if limits is None:
        start, state = _explore(problem, init, split_merge, max_iter, least_shift)
    elif split_merge:
        unlimited = replace(problem, seed=problem.rng, history=History(problem.history.unit))
        start, state = _explore(unlimited, init, split_merge, max_iter, least_shift)
        state = _improve_within(limits, state, problem, split_merge, max_iter)
    else:
        start = start_centres(problem, init)
        state = SizedLloyd(problem.X, start, problem.weights, problem.on_sphere, limits)
    if split_merge != "quick" or limits is not None:
        state.settle(max_iter, least_shift)
    if isinstance(init, str):
        state.select(canonical_order(state.centres))
    elif split_merge:
        state.select(order_like(state.centres, start))
    result = state.result()
    if limits is not None:
        result.limits = limits
        if (used := np.count_nonzero(np.bincount(result.labels))) < problem.k:
            result.details["distinct_centres"] = float(used)
    problem.history.note(result.cost, "iterating")
    return result


def order_like(centres: ndarray, start: ndarray) -> ndarray:
    """The order that puts each centre in the place of a nearby start."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(all_distances(start, centres))[1]


def fit(
    problem: Problem,
    init: Any = "k-means++",
    split_merge: bool | str = True,
    n_init: int | str = 1,
    max_iter: int = 300,
    tol: float = 0.0,
    min_size: float | None = None,
    max_size: float | None = None,
) -> Clustering:
    limits = size_limits(len(problem.X), problem.k, min_size, max_size)
    if limits is None and (exact := fit_distinct_rows(problem, init)):
        return exact
    is_free_search = limits is None and split_merge in (True, "quick") and isinstance(init, str)
    if is_free_search and (optimum := optimal_centres(problem)) is not None:
        init, split_merge = optimum, False
    least_shift = tol * mean_variance(problem.X, problem.weights) if tol else -1.0
    if n_init == "auto":  # as in scikit-learn
        n_init = 10 if callable(init) or (isinstance(init, str) and init == "random") else 1
    is_random = isinstance(init, str) or callable(init) or split_merge in (True, "quick")
    runs = int(n_init) if is_random else 1
    fits = (
        _fit_once(problem, init, split_merge, max_iter, least_shift, limits) for _ in range(runs)
    )
    return min(fits, key=lambda result: result.cost)
