"""Soft k-means: each row belongs to every centre, in proportion to exp(-β × distance)."""

from typing import Any

import numpy as np
from numpy import ndarray

from ..arrays import UNWEIGHTED, as_centres, frozen
from ..kernels import soft
from ..kernels.frame import SCALE, Frame, empty_points
from ..kernels.rounds import lead
from ..kernels.threads import share
from . import kmeans
from .assign import (
    all_distances,
    assign,
    distinct_rows,
    earlier_gaps,
    mean_variance,
    nearest,
    part_count,
    scan_work,
)
from .lloyd import fill_empty
from .problem import Problem
from .result import Clustering
from .rows import AnyRows, Rows, as_other_rows, take_points
from .search import paper_move

RELATIVE_TOLERANCE = 1e-4
# Two neighbouring centres merge once β × their distance falls below about 1.5 to 3.
# At the upper end, a centre's rows give its neighbour nothing that float64 can hold.
AUTO_SHARPNESS = 6.0, 50.0
# Centres count as one where β × their distance is so small that rows can't tell them apart.
SAME_PLACE = {"sqeuclidean": 0.01, "euclidean": 0.05}
_NO_ROWS = np.empty((0, 0))
_SCATTERED = np.outer([2**0.5, 3**0.5], np.arange(1, 65)) % 1


def _origin(centres: ndarray) -> ndarray:
    """The centres' mean, unless a far one drags it so far that the others would lose digits."""
    mean = centres.sum(axis=0) / len(centres)
    return mean * (np.abs(mean).max() <= 1e4 * np.abs(centres).max(axis=1).min())


def _default_tolerance(X: AnyRows, weights: ndarray) -> float:
    """A share of the columns' deviation, or of near rows' distance where far ones inflate that."""
    deviation = mean_variance(X, weights) ** 0.5
    # Multiples of irrational numbers pair rows from all over X, in whatever order they are sorted.
    pairs = (_SCATTERED * (np.count_nonzero(weights) or len(X))).astype(np.int64)
    pairs = np.flatnonzero(weights)[pairs] if len(weights) else pairs
    step, parts = max(1, (1 << 20) // X.shape[1]), []
    for at in range(0, pairs.shape[1], step):
        first, second = take_points(X, pairs[:, at : at + step]).astype(np.float64)
        parts.append([np.abs(first - second).max(axis=1), np.abs(first).max(axis=1)])
    gaps, sizes = np.concatenate(parts, axis=1)
    gaps = np.sort(gaps[gaps > 1e-12 * sizes])
    if len(gaps) and deviation > 1000 * (near := gaps[len(gaps) // 10]):
        deviation = near
    return max(RELATIVE_TOLERANCE * deviation, 1e-15 * sizes.min())  # less would be rounding


class _Pass:
    """The arguments of `soft_pass`. `scores` is 2 for the free energy beside the hard cost."""

    def __init__(
        self,
        X: ndarray,
        weights: ndarray,
        centres: ndarray,
        beta: float,
        metric: str,
        scores: int = 1,
        out: ndarray = _NO_ROWS,
    ) -> None:
        k, d = centres.shape
        self.work = 3 * scan_work(X, k)
        parts = part_count(X, k, self.work)
        self.frame = Frame(_origin(centres), *empty_points(k, d, centres))
        self.frame.numbers[SCALE] = 1.0
        soft.place_soft_centres(centres, self.frame)
        self.sums, self.scores = np.empty((parts, k, d + 1)), np.empty((parts, scores))
        squared = metric == "sqeuclidean"
        self.arguments = X, weights, self.frame, float(beta), squared, self.sums, self.scores, out

    def run(self) -> None:
        share(self.work, soft.soft_pass, *self.arguments)

    def advance(
        self, centres: ndarray, most: int, tol: float, is_resumed: bool
    ) -> tuple[int, float]:
        """Move the centres for up to `most` iterations. Return their number and the last shift."""
        soft.place_soft_centres(centres, self.frame)
        limits = most, tol, self.work
        return lead(self.work, is_resumed, soft.iterate, *self.arguments, centres, *limits)


class _BlockPass:
    """The same for other rows than an array, a block of them at a time."""

    def __init__(
        self,
        X: Rows,
        weights: ndarray,
        centres: ndarray,
        beta: float,
        metric: str,
        scores: int = 1,
        out: ndarray = _NO_ROWS,
    ) -> None:
        self.X, self.weights, self.centres, self.out = X, weights, centres, out
        self.beta, self.metric, self.scores = beta, metric, np.zeros((1, scores))

    def run(self) -> None:
        k = len(self.centres)
        self.sums, self.mass, step = np.zeros_like(self.centres), np.zeros(k), (1 << 23) // k + 1
        self.scores[:] = 0
        for first in range(0, len(self.X), step):
            rows = slice(first, first + step)
            block = self.X[rows]
            weights = self.weights[rows] if len(self.weights) else np.ones(len(block))
            shares = all_distances(block, self.centres)
            cost = (shares.min(axis=1) * weights).sum()
            if self.metric != "sqeuclidean":
                np.sqrt(shares, out=shares)
            least = shares.min(axis=1)
            with np.errstate(over="ignore", under="ignore"):
                shares = np.exp((least[:, None] - shares) * self.beta)
            sums = shares.sum(axis=1)
            if len(self.out):
                self.out[rows] = shares / sums[:, None]
                continue
            energy = ((least - np.log(sums) / self.beta) * weights).sum()
            self.scores[0] += (cost, energy)[: self.scores.shape[1]]
            shares *= (weights / sums)[:, None]
            self.sums += block.weighted_sums(shares)
            self.mass += shares.sum(axis=0)

    def advance(
        self, centres: ndarray, most: int, tol: float, is_resumed: bool
    ) -> tuple[int, float]:
        self.centres = centres
        self.run()
        means = self.sums / np.where(self.mass > 1e-260, self.mass, np.nan)[:, None]
        shift = float(np.abs(means - centres).max())
        centres[:] = means
        return 1, np.inf if np.isnan(shift) else shift


def _new_pass(X: AnyRows, *args: Any, **options: Any) -> _Pass | _BlockPass:
    if isinstance(X, ndarray):
        return _Pass(frozen(X), *args, **options)
    return _BlockPass(as_other_rows(X), *args, **options)


def responsibilities(X: AnyRows, centres: ndarray, beta: float, metric: str) -> ndarray:
    """Rows × centres; each row sums to 1."""
    if centres.shape[1] != X.shape[1]:
        raise ValueError(f"centres of shape {centres.shape} don't fit rows of shape {X.shape}")
    out = np.empty((X.shape[0], len(centres)))
    _new_pass(X, UNWEIGHTED, as_centres(centres), beta, metric, out=out).run()
    return out


def _gaps(centres: ndarray, metric: str) -> ndarray:
    """The distance from each centre to the nearest earlier one."""
    gaps = earlier_gaps(centres)[1]
    return gaps if metric == "sqeuclidean" else np.sqrt(gaps)


def count_distinct(centres: ndarray, beta: float, metric: str) -> int:
    return int((_gaps(centres, metric) >= SAME_PLACE[metric] / beta).sum())


class _Solver:
    def __init__(self, problem: Problem, metric: str, max_iter: int, tol: float | None) -> None:
        self.problem, self.metric, self.max_iter, self.n_iter = problem, metric, max_iter, 0
        self.tol = float(_default_tolerance(problem.X, problem.weights) if tol is None else tol)

    def converge(self, start: ndarray, beta: float) -> ndarray:
        X, weights, centres, done = self.problem.X, self.problem.weights, as_centres(start), 0
        step = _new_pass(X, weights, centres, beta, self.metric)
        while done < self.max_iter:
            count, shift = step.advance(centres, self.max_iter - done, self.tol, done > 0)
            done += count
            self.problem.history.note(float(step.scores.sum()), "softening")
            if shift <= self.tol:
                break
            if shift == np.inf:
                lost = np.isnan(centres[:, 0])
                centres[lost] = centres[lost.argmin()]
                fill_empty(X, weights, centres, nearest(X, centres), np.flatnonzero(lost))
        self.n_iter = max(self.n_iter, done)
        return centres

    def free_energy(self, centres: ndarray, beta: float) -> float:
        step = _new_pass(self.problem.X, self.problem.weights, centres, beta, self.metric, scores=2)
        step.run()
        return float(step.scores[:, 1].sum())

    def after_move(self, centres: ndarray, beta: float) -> ndarray:
        X, weights = self.problem.X, self.problem.weights
        return self.converge(paper_move(X, weights, centres, nearest(X, centres)), beta)

    def keep_apart(self, result: Clustering) -> tuple[ndarray, float]:
        """Soften a hard solution as far as its rows' spread warrants and its centres stay apart."""
        hard, weights = result.centres, self.problem.weights
        distinct = distinct_rows(frozen(hard), UNWEIGHTED, len(hard))
        closest, power = (
            _gaps(hard[distinct], self.metric).min(),
            1 + (self.metric == "sqeuclidean"),
        )
        if closest == np.inf:  # a single place: β changes nothing
            return hard, 1.0
        spread = (result.cost / (weights.sum() or len(result.labels))) ** (power / 2)
        sharpness = closest / (power * spread) if spread else np.inf
        # Even a share of e⁻⁵⁰ in a row that is far enough would drag a centre out of its cluster.
        highest = np.clip(20 + np.log1p(sharpness), AUTO_SHARPNESS[1], 1000)
        beta = np.clip(sharpness, AUTO_SHARPNESS[0], highest) / closest
        for _ in range(40):
            centres = self.converge(hard, beta)
            if _gaps(centres[distinct], self.metric).min() >= closest / 2**power:
                return centres, beta
            beta *= 2
        return hard, beta

    def search(self, centres: ndarray, beta: float) -> ndarray:
        """Split and merge for as long as the free energy falls."""
        energy = self.free_energy(centres, beta)
        for _ in centres:
            moved = self.after_move(centres, beta)
            moved_energy = self.free_energy(moved, beta)
            if moved_energy > energy - 1e-6 * abs(energy):
                break
            centres, energy = moved, moved_energy
        return centres


def fit(
    problem: Problem,
    beta: float | str = "auto",
    metric: str = "sqeuclidean",
    init: Any = "k-means++",
    split_merge: bool | str = True,
    max_iter: int = 300,
    tol: float | None = None,
) -> Clustering:
    solver = _Solver(problem, metric, max_iter, tol)
    if isinstance(beta, str):
        centres, beta = solver.keep_apart(kmeans.fit(problem, init, split_merge))
    elif split_merge is True:  # the hard search is far cheaper, and settles where centres belong
        centres = solver.search(solver.converge(kmeans.fit(problem, init).centres, beta), beta)
    else:
        centres = solver.converge(kmeans.start_centres(problem, init), beta)
        if split_merge:
            centres = solver.after_move(centres, beta)
    if isinstance(init, str):
        centres = centres[kmeans.canonical_order(centres)]
    details = {
        "beta": float(beta),
        "distinct_centres": count_distinct(centres, beta, metric),
        "free_energy": solver.free_energy(centres, beta),
    }
    labels, cost = assign(problem.X, centres, problem.weights)
    return Clustering(centres, labels, cost, max(solver.n_iter, 1), details=details)
