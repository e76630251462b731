"""Choosing the first centres."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy import ndarray

from ..arrays import as_weights, frozen, near_one
from ..kernels import seeding
from ..kernels.exact import block_rows
from ..kernels.frame import centre_frame, empty_frame
from ..kernels.threads import share
from ..kernels.tiles import LANES
from ..progress import announce
from .assign import all_distances, distinct_rows, scan_work
from .rows import AnyRows, as_other_rows, take_points


class Seeder(ABC):
    """Adds centres one at a time, and keeps each row's distance to those so far."""

    squared: ndarray

    def __init__(self, X: AnyRows, weights: ndarray, k: int, trials: int) -> None:
        self.X, self.weights, self.count = X, near_one(weights)[0], 0
        self.centres, self.candidates = np.empty((k, X.shape[1])), np.empty((trials, X.shape[1]))

    @abstractmethod
    def _admit(self, winner: int) -> None:
        """Bring `squared` up to date with the centre numbered `count`."""

    @abstractmethod
    def _try(self, draws: ndarray) -> int:
        """Draw the candidates by D², and return the place of the one that saves most."""

    def add(self, point: ndarray, winner: int = -1) -> None:
        """`winner` is the point's place among the candidates that were just tried."""
        self.centres[self.count] = point
        self._admit(winner)
        self.count += 1
        announce("seeding")

    def add_farthest(self) -> None:
        squared = self.squared * (self.weights > 0) if len(self.weights) else self.squared
        self.add(take_points(self.X, np.argmax(squared)))

    def fill_by_distance(self, rng: np.random.Generator) -> None:
        """D² sampling. Of the candidates drawn for a centre, the one that saves most is kept."""
        for draws in rng.random((len(self.centres) - self.count, len(self.candidates))):
            winner = self._try(draws)
            self.add(self.candidates[winner], winner)


class _PlainSeeder(Seeder):
    """For any rows: it measures them all against each candidate."""

    def __init__(self, X: AnyRows, weights: ndarray, k: int, trials: int) -> None:
        super().__init__(X, weights, k, trials)
        self.squared = np.full(len(X), np.inf)

    def _admit(self, winner: int) -> None:
        if winner < 0:
            self.tried = all_distances(self.X, self.centres[self.count : self.count + 1])
        np.minimum(self.squared, self.tried[:, winner], out=self.squared)

    def _try(self, draws: ndarray) -> int:
        weights = self.weights if len(self.weights) else np.ones(len(self.X))
        rows = draw_by_weight(self.squared * weights, draws)
        self.candidates[:] = take_points(self.X, np.where(weights[rows], rows, weights.argmax()))
        self.tried = all_distances(self.X, self.candidates)
        np.minimum(self.tried, self.squared[:, None], out=self.tried)
        return int(np.einsum("i,ij->j", weights, self.tried).argmin())


class _DenseSeeder(Seeder):
    """For an array: it skips the rows that no candidate can take."""

    X: ndarray

    def __init__(self, X: ndarray, weights: ndarray, k: int, trials: int) -> None:
        super().__init__(X, weights, k, trials)
        n, d = X.shape
        size, padded = block_rows.py_func(d), (n + 7) & -8
        blocks, self.work = -(-n // size), scan_work(X, trials) / 2
        self.frame = empty_frame(X, trials)
        self.cover = seeding.Cover(
            np.zeros(padded, np.int32),
            np.full((padded, 1), np.inf),
            np.zeros(blocks),
            np.zeros((k, 1)),
        )
        self.squared = self.cover.squared[:n, 0]
        self.trial = seeding.Trial(
            np.empty((blocks, size), np.uint16),
            np.empty(blocks, np.int64),
            np.empty((trials, blocks, size // LANES), np.uint16),
            np.empty((blocks, trials, LANES), np.float32),
        )

    def _admit(self, winner: int) -> None:
        X, centres, new = self.X, self.centres, self.count
        if winner < 0:
            seeding.find_safe_radii(centres, new, centres[new : new + 1], self.cover.safe)
        work = len(X) * (2 + X.shape[1] / 3) / (1 if winner < 0 else new)
        share(
            work,
            seeding.admit,
            X,
            self.weights,
            centres,
            new,
            self.cover,
            self.frame,
            self.trial,
            winner,
        )

    def _try(self, draws: ndarray) -> int:
        X, weights, cover, candidates = self.X, self.weights, self.cover, self.candidates
        seeding.draw_rows(X, weights, cover, draws, candidates)
        if len(candidates) == 1:
            return -1
        seeding.find_safe_radii(self.centres, self.count, candidates, cover.safe)
        centre_frame(candidates, self.frame)
        share(self.work, seeding.try_candidates, X, weights, cover, self.frame, self.trial)
        return seeding.best_candidate(self.trial)


def _seeder(X: AnyRows, weights: ndarray, k: int, trials: int = 1) -> Seeder:
    if isinstance(X, ndarray):
        return _DenseSeeder(X, weights, k, trials)
    return _PlainSeeder(X, weights, k, trials)


def draw_by_weight(weights: ndarray, draws: ndarray) -> ndarray:
    """Positions drawn in proportion to `weights`, from numbers in [0, 1)."""
    running = np.cumsum(weights)
    return np.searchsorted(running, draws * running[-1], side="right").clip(max=len(weights) - 1)


def _random_row(n: int, weights: ndarray, rng: np.random.Generator) -> int:
    draw = rng.random(1)
    return int(draw_by_weight(weights, draw)[0] if len(weights) else draw[0] * n)


def _random_rows(X: AnyRows, k: int, weights: ndarray, rng: np.random.Generator) -> ndarray:
    """k rows that differ in value, where so many exist."""
    chances = weights / weights.sum() if len(weights) else None
    chosen = np.empty(0, np.int64)
    for _ in range(20):
        rows = np.concatenate([chosen, rng.choice(len(X), 2 * k, p=chances)])
        drawn = frozen(X[rows]) if isinstance(X, ndarray) else X[rows]
        chosen = rows[distinct_rows(drawn, as_weights(None, 0), k)]
        if len(chosen) == k:
            return take_points(X, chosen).astype(np.float64)
    # Nearly all rows are copies of a few.
    return complete(X, take_points(X, chosen), k, rng, weights)


def complete(
    X: AnyRows, centres: ndarray, k: int, rng: np.random.Generator, weights: ndarray
) -> ndarray:
    """The given centres, then others up to k by plain D² sampling."""
    seeder = _seeder(X, weights, k)
    for centre in centres:
        seeder.add(centre)
    seeder.fill_by_distance(rng)
    return seeder.centres


def seed(
    X: AnyRows, k: int, method: str, rng: np.random.Generator, weights: ndarray | None = None
) -> ndarray:
    """k rows by "k-means++" (greedy), "plain" (k-means++ with one draw), "random" or "farthest"."""
    X = frozen(X) if isinstance(X, ndarray) else as_other_rows(X)
    weights = as_weights(weights, len(X))
    if method == "random":
        return _random_rows(X, k, weights, rng)
    seeder = _seeder(X, weights, k, 2 + int(math.log(k)) if method == "k-means++" else 1)
    seeder.add(take_points(X, _random_row(len(X), weights, rng)))
    if method == "farthest":
        for _ in range(k - 1):
            seeder.add_farthest()
    else:
        seeder.fill_by_distance(rng)
    return seeder.centres
