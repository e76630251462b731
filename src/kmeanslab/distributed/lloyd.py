"""Lloyd's state for rows on workers. An iteration is one round trip.

Each chunk has a dense `Lloyd` in its worker's cache, whose bounds only save time. A task is told
the centres before and after a move, and answers with what that changes in the totals. So it gives
the same answer on a worker that has never seen the chunk.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray

from ..arrays import UNWEIGHTED, as_centres
from ..cluster.assign import all_distances, own_distances
from ..cluster.lloyd import BaseLloyd, Lloyd, Step
from . import passes
from .rows import Chunk, DistributedRows


@contextmanager
def _state_at(centres: ndarray, chunk: Chunk) -> Iterator[Lloyd]:
    """It is out of the cache while in use, so that a task that fails leaves no broken one."""
    state: Any = chunk.cache.entries.pop(chunk.first, None)
    if state is None:
        state = Lloyd(chunk.X, centres, chunk.weights)
    state.X, state.weights = chunk.X, chunk.weights
    if not np.array_equal(state.centres, centres):
        state.move_to(as_centres(centres))
    yield state
    state.X = state.weights = None  # or Dask would free nothing by spilling them
    chunk.cache.entries[chunk.first] = state


def _labels_at(centres: ndarray, chunk: Chunk) -> ndarray:
    with _state_at(centres, chunk) as state:
        return state.labels


def _move(chunk: Chunk, centres: ndarray, targets: ndarray) -> ndarray:
    """The change in the totals, flat, and then the number of rows that moved."""
    with _state_at(centres, chunk) as state:
        state.totals[:] = 0  # a move adds and subtracts its rows there, in their order
        count = state.move_to(as_centres(targets))
        assert not state.totals[:, -1].sum()
        return np.append(state.totals, count)


def _farthest(
    chunk: Chunk, centres: ndarray, means: ndarray, added: list[ndarray]
) -> tuple[float, int, ndarray]:
    squared = own_distances(chunk.X, means, _labels_at(centres, chunk))
    for point in added:
        np.minimum(squared, all_distances(chunk.X, point[None])[:, 0], out=squared)
    if len(chunk.weights):
        squared[chunk.weights == 0] = -1
    row = int(squared.argmax())
    return float(squared[row]), -(chunk.first + row), chunk.X[row].astype(np.float64)


class DistributedLloyd(BaseLloyd):
    """It has no `labels`, which stay on the workers. So it can descend, but not search."""

    def __init__(self, rows: DistributedRows, centres: ndarray) -> None:
        super().__init__(rows, UNWEIGHTED, rows.on_sphere)  # type: ignore[arg-type]
        self.rows, self.centres = rows, as_centres(self.allowed(centres))
        k, d = self.centres.shape
        # Bounds, the rounded rows, and for wide rows Elkan's bounds: about what `Lloyd` keeps.
        rows.reserve(24 + (2 * d + 32) * (d >= 8) + 4 * min(k + 15, 2 * d) * (d >= 64))
        self._recount()

    @property
    def _labeller(self) -> passes.Labeller:
        return partial(_labels_at, self.centres)

    def _recount(self) -> None:
        self.totals = self.rows.total(passes.chunk_totals, self._labeller, len(self.centres))
        self.peaks, self.is_fresh = self._sizes(), True

    def _sizes(self) -> ndarray:
        return np.stack([np.abs(self.totals[:, :-2]).sum(axis=1), self.totals[:, -2]])

    def move_to(self, targets: ndarray) -> int:
        answer = self.rows.total(_move, self.centres, targets := as_centres(targets))
        self.centres, moved = targets, int(answer[-1])
        self.totals += answer[:-1].reshape(self.totals.shape)
        self.is_fresh &= not moved
        self.peaks = np.maximum(self.peaks, sizes := self._sizes())
        if (sizes < 1e-5 * self.peaks).any():  # a huge row has left its rounding error behind
            self._recount()
        return moved

    def _step(self) -> Step:
        means, mass = passes.means_from(self.totals, self.rows, self._labeller)
        added: list[ndarray] = []
        if len(empty := np.flatnonzero(mass == 0)):
            means[empty] = self.centres[empty]
            for _ in empty:
                added.append(self.rows.reduce(_farthest, max, self.centres, means, added)[2])
            means[empty] = added
        means = self.allowed(means)
        shifts = ((means - self.centres) ** 2).sum(axis=1)
        return Step(shifts.sum(), (shifts * mass).sum(), self.move_to(means), bool(added))

    def settle(self, max_iter: int = 300, least_shift: float = -1.0) -> None:
        self.run(max_iter, least_shift)
        while self.converged and not self.is_fresh and (done := self.n_iter) < max_iter:
            self._recount()
            if self._step().moved:
                self.n_iter = 0
                self.run(max_iter - done, least_shift)
                self.n_iter += done

    def row_costs(self) -> ndarray:
        """Summed for each cluster."""
        return passes.costs_and_mass(self.rows, self.centres, self._labeller)[0]
