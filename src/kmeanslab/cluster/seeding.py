"""Choosing the first centres."""

import math

import numpy as np
from numpy import ndarray

from ..arrays import as_weights, frozen, near_one
from ..kernels import seeding
from ..kernels.exact import block_rows
from ..kernels.frame import centre_frame, empty_frame
from ..kernels.threads import share
from ..kernels.tiles import LANES
from ..progress import announce
from .assign import distinct_rows, scan_work


class Seeder:
    """Adds centres one at a time, and keeps each row's distance to those so far."""

    def __init__(self, X: ndarray, weights: ndarray, k: int, trials: int = 1) -> None:
        n, d = X.shape
        size, padded = block_rows.py_func(d), (n + 7) & -8
        blocks = -(-n // size)
        self.X, self.weights, self.count = X, near_one(weights)[0], 0
        self.centres, self.candidates = np.empty((k, d)), np.empty((trials, d))
        self.frame = empty_frame(X, trials)
        self.cover = seeding.Cover(
            np.zeros(padded, np.int32),
            np.full((padded, 1), np.inf),
            np.zeros(blocks),
            np.zeros((k, 1)),
        )
        self.trial = seeding.Trial(
            np.empty((blocks, size), np.uint16),
            np.empty(blocks, np.int64),
            np.empty((trials, blocks, size // LANES), np.uint16),
            np.empty((blocks, trials, LANES), np.float32),
        )

    def add(self, point: ndarray, winner: int = -1) -> None:
        """`winner` is the point's place among the candidates that were just tried."""
        X, centres, new = self.X, self.centres, self.count
        centres[new] = point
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
        self.count += 1
        announce("seeding")

    def add_farthest(self) -> None:
        squared = self.cover.squared[: len(self.X), 0]
        self.add(self.X[np.argmax(squared * (self.weights > 0) if len(self.weights) else squared)])

    def fill_by_distance(self, rng: np.random.Generator) -> None:
        """D² sampling. Of the candidates drawn for a centre, the one that saves most is kept."""
        X, weights, cover, candidates = self.X, self.weights, self.cover, self.candidates
        work = scan_work(X, len(candidates)) / 2
        for draws in rng.random((len(self.centres) - self.count, len(candidates))):
            seeding.draw_rows(X, weights, cover, draws, candidates)
            winner = -1
            if len(candidates) > 1:
                seeding.find_safe_radii(self.centres, self.count, candidates, cover.safe)
                centre_frame(candidates, self.frame)
                share(work, seeding.try_candidates, X, weights, cover, self.frame, self.trial)
                winner = seeding.best_candidate(self.trial)
            self.add(candidates[winner], winner)


def draw_by_weight(weights: ndarray, draws: ndarray) -> ndarray:
    """Positions drawn in proportion to `weights`, from numbers in [0, 1)."""
    running = np.cumsum(weights)
    return np.searchsorted(running, draws * running[-1], side="right").clip(max=len(weights) - 1)


def _random_row(n: int, weights: ndarray, rng: np.random.Generator) -> int:
    draw = rng.random(1)
    return int(draw_by_weight(weights, draw)[0] if len(weights) else draw[0] * n)


def _random_rows(X: ndarray, k: int, weights: ndarray, rng: np.random.Generator) -> ndarray:
    """k rows that differ in value, where so many exist."""
    chances = weights / weights.sum() if len(weights) else None
    chosen = np.empty(0, np.int64)
    for _ in range(20):
        rows = np.concatenate([chosen, rng.choice(len(X), 2 * k, p=chances)])
        chosen = rows[distinct_rows(frozen(X[rows]), as_weights(None, 0), k)]
        if len(chosen) == k:
            return X[chosen].astype(np.float64)
    return complete(X, X[chosen], k, rng, weights)  # nearly all rows are copies of a few


def complete(
    X: ndarray, centres: ndarray, k: int, rng: np.random.Generator, weights: ndarray
) -> ndarray:
    """The given centres, then others up to k by plain D² sampling."""
    seeder = Seeder(X, weights, k)
    for centre in centres:
        seeder.add(centre)
    seeder.fill_by_distance(rng)
    return seeder.centres


def seed(
    X: ndarray, k: int, method: str, rng: np.random.Generator, weights: ndarray | None = None
) -> ndarray:
    """k rows by "k-means++" (greedy), "plain" (k-means++ with one draw), "random" or "farthest"."""
    X, weights = frozen(X), as_weights(weights, len(X))
    if method == "random":
        return _random_rows(X, k, weights, rng)
    seeder = Seeder(X, weights, k, 2 + int(math.log(k)) if method == "k-means++" else 1)
    seeder.add(X[_random_row(len(X), weights, rng)])
    if method == "farthest":
        for _ in range(k - 1):
            seeder.add_farthest()
    else:
        seeder.fill_by_distance(rng)
    return seeder.centres
