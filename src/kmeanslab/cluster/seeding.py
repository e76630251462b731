"""Choosing the first centres."""

import math

import numpy as np
from numpy import ndarray

from ..arrays import as_weights, frozen
from ..kernels import seeding, tiles
from ..kernels.exact import block_rows
from ..kernels.threads import share
from ..progress import announce
from .assign import distinct_rows, scan_work

_NO_TAKERS = np.empty((0, 0), np.uint16)


class Seeder:
    """Adds centres one at a time, and keeps each row's distance to those so far."""

    def __init__(self, X: ndarray, weights: ndarray, k: int) -> None:
        n, d = X.shape
        self.X, self.weights, self.count = X, weights, 0
        self.centres = np.empty((k, d))
        self.block = block_rows.py_func(d)
        self.cover = seeding.Cover(
            np.zeros(n, np.int32), np.full(n, np.inf), np.zeros(-(-n // self.block)), np.zeros(k)
        )

    def add(self, point: ndarray) -> None:
        self.centres[self.count] = point
        new = self.centres[self.count : self.count + 1]
        seeding.find_safe_radii(self.centres, self.count, new, self.cover.safe)
        self._admit(_NO_TAKERS)

    def _admit(self, takers: ndarray) -> None:
        work = len(self.X) * (2 + self.X.shape[1] / 6)
        share(
            work, seeding.admit, self.X, self.weights, self.centres, self.count, self.cover, takers
        )
        self.count += 1
        announce("seeding")

    def add_farthest(self) -> None:
        squared = self.cover.squared
        self.add(self.X[np.argmax(squared * (self.weights > 0) if len(self.weights) else squared)])

    def fill_by_distance(self, rng: np.random.Generator, trials: int) -> None:
        """D² sampling. Of `trials` rows drawn for a centre, the one that saves most is kept."""
        X, weights, cover = self.X, self.weights, self.cover
        candidates, blocks = np.empty((trials, X.shape[1])), len(cover.block_mass)
        frame, work = tiles.empty_frame(X, trials), scan_work(X, trials) / 2
        takers = np.empty((trials, blocks, self.block // tiles.LANES), np.uint16)
        for draws in rng.random((len(self.centres) - self.count, trials)):
            seeding.draw_rows(X, weights, cover, draws, candidates)
            if trials == 1:
                self.add(candidates[0])
                continue
            seeding.find_safe_radii(self.centres, self.count, candidates, cover.safe)
            tiles.centre_frame(candidates, frame)
            gains = np.zeros((blocks, trials))
            share(work, seeding.try_candidates, X, weights, cover, frame, gains, takers)
            winner = gains.sum(axis=0).argmax()
            self.centres[self.count] = candidates[winner]
            self._admit(takers[winner])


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
    seeder.fill_by_distance(rng, trials=1)
    return seeder.centres


def seed(
    X: ndarray, k: int, method: str, rng: np.random.Generator, weights: ndarray | None = None
) -> ndarray:
    """k rows by "k-means++" (greedy), "plain" (k-means++ with one draw), "random" or "farthest"."""
    X, weights = frozen(X), as_weights(weights, len(X))
    if method == "random":
        return _random_rows(X, k, weights, rng)
    seeder = Seeder(X, weights, k)
    seeder.add(X[_random_row(len(X), weights, rng)])
    if method == "farthest":
        for _ in range(k - 1):
            seeder.add_farthest()
    else:
        seeder.fill_by_distance(rng, {"plain": 1, "k-means++": 2 + int(math.log(k))}[method])
    return seeder.centres
