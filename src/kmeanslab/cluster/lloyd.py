"""Exact Lloyd, as a state that a search can edit.

`BaseLloyd` has the loop, and a subclass says how rows get their labels. `Lloyd` is the one for
dense rows. It keeps distance bounds, and runs the plain Euclidean loop in compiled code.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..arrays import as_centres
from ..kernels import bounds, lloyd
from ..kernels.exact import block_rows
from ..kernels.frame import Frame, empty_points
from ..kernels.grid import empty_grid
from ..kernels.groups import Groups
from ..kernels.rounds import lead
from ..kernels.threads import share
from ..kernels.tiles import row_work
from ..progress import announce
from .assign import (
    cluster_totals,
    frame_for,
    has_far_centre,
    label_means,
    own_distances,
    row_costs,
    scan_work,
    squared_norms,
)
from .cosine import directions
from .result import Clustering
from .rows import AnyRows, take_points

_MEGABYTE = 1 << 20
_NO_GROUPS = Groups(np.empty((0, 0), np.float32), np.empty(0, np.float32), 1, 0)


def _spare_bytes(X: ndarray) -> int:
    """What a fit may spend on speed. Its other arrays come first, for data larger than memory."""
    return max(min(150 * _MEGABYTE + X.nbytes, 512 * _MEGABYTE) - 48 * len(X), 0)


def _new_groups(X: ndarray, k: int, frame: Frame) -> Groups:
    """Room for Elkan's bounds, where they pay: as fine as the spare memory allows."""
    n, d = X.shape
    if d < 64 or k < 8:
        return _NO_GROUPS
    most_groups = min((_spare_bytes(X) - frame.rows.nbytes) // (4 * n), 2 * d) & -16
    if most_groups <= 0:
        return _NO_GROUPS
    size = -(-k // most_groups)
    count = -(-k // size)
    travel = np.zeros((count + 15) & -16, np.float32)
    travel[count:] = -np.inf  # padding is never near
    # A scan of few centres beats measuring them one by one, and it tightens all the row's bounds.
    scan = row_work.py_func(d, k) + len(travel)
    most_open = 0 if k < 32 or k * d < 16_384 else scan / (22 + 0.22 * d) / size
    return Groups(np.zeros((n, len(travel)), np.float32), travel, size, min(int(most_open), count))


def fill_empty(
    X: AnyRows, weights: ndarray, centres: ndarray, labels: ndarray, empty: ndarray
) -> None:
    """Put each empty cluster's centre on the row that is then farthest from a centre."""
    squared = own_distances(X, centres, labels)
    if len(weights):
        squared[weights == 0] = 0
    for cluster in empty:
        centres[cluster] = take_points(X, squared.argmax())
        if cluster != empty[-1]:
            to_new = own_distances(X, centres[cluster : cluster + 1], np.zeros(len(X), np.int32))
            np.minimum(squared, to_new, out=squared)


class _Descent:
    """Watches that a state's cost keeps falling."""

    def __init__(self, state: BaseLloyd) -> None:
        self.state = state
        self.costs: ndarray | None = None

    def fell(self) -> bool:
        """Since the last call. Rows are compared one by one, so a far row hides no gain."""
        before, self.costs = self.costs, self.state.row_costs()
        return before is None or bool(np.subtract(before, self.costs, out=before).sum() > 0)


class Step(NamedTuple):
    """What one iteration did."""

    shift: float  # the centres' squared steps, summed
    gain: float  # the same, weighted by the clusters' mass
    moved: int  # the rows that changed cluster
    refilled: bool  # whether a cluster was empty


class BaseLloyd(ABC):
    """Centres and labels. After each method, the labels are the cheapest for the centres."""

    ROUNDING = 1e-11  # a step of this share of the centres' size may be the sums' rounding error
    centres: ndarray
    labels: ndarray

    def __init__(self, X: AnyRows, weights: ndarray, on_sphere: bool) -> None:
        self.X, self.weights, self.on_sphere = X, weights, on_sphere
        self.n_iter, self.converged = 0, False

    @abstractmethod
    def move_to(self, targets: ndarray) -> int:
        """Put the centres at any `allowed` points. Count the rows that change cluster."""

    def allowed(self, points: ndarray) -> ndarray:
        """The nearest points at which centres may lie."""
        return directions(points) if self.on_sphere else points

    def select(self, kept: ndarray, added: ndarray | None = None) -> None:
        """Keep the centres numbered `kept`, in that order, and add others after them."""
        self.move_to(self._selection(kept, added))

    def _selection(self, kept: ndarray, added: ndarray | None) -> ndarray:
        centres = self.centres[kept]
        return centres if added is None else np.concatenate([centres, self.allowed(added)])

    def _moved_since(self, before: ndarray) -> ndarray:
        moved = np.flatnonzero(before != self.labels)
        return moved[self.weights[moved] > 0] if len(self.weights) else moved

    def _means(self) -> tuple[ndarray, ndarray]:
        return label_means(self.X, self.labels, len(self.centres), self.weights)

    def means(self) -> tuple[ndarray, ndarray]:
        """Each cluster's mean and weight, perhaps roughly. An empty one keeps its centre."""
        means, mass = self._means()
        return as_centres(np.where(mass[:, None] > 0, means, self.centres)), np.array(mass)

    def _rounding(self) -> float:
        return self.ROUNDING**2 * sum(squared_norms(self.centres))

    def _step(self) -> Step:
        means, mass = self._means()
        if len(empty := np.flatnonzero(mass == 0)):
            means[empty] = self.centres[empty]
            fill_empty(self.X, self.weights, means, self.labels, empty)
        means = self.allowed(means)
        shifts = ((means - self.centres) ** 2).sum(axis=1)
        return Step(shifts.sum(), (shifts * mass).sum(), self.move_to(means), len(empty) > 0)

    def _iterate(
        self, max_iter: int, least_shift: float, least_gain: float, rounding: float
    ) -> tuple[int, bool]:
        """The number of iterations, and whether the last one moved no row.

        Rounding can move rows to and fro for ever, so shifts up to `rounding` must lower the cost.
        """
        costs, done = _Descent(self), 0
        while done < max_iter:
            step, done = self._step(), done + 1
            if not step.moved:
                return done, not step.refilled
            if not step.refilled and (step.shift <= least_shift or step.gain <= least_gain):
                break
            if (step.refilled or step.shift <= rounding) and not costs.fell():
                break
            announce("iterating")
        return done, False

    def run(
        self,
        max_iter: int = 300,
        least_shift: float = -1.0,
        least_gain: float = -1.0,
        momentum: float = 0.0,
    ) -> None:
        """Iterate until no row moves, or an update's squared shift or its gain is that small.

        With `momentum`, a state may carry each centre past its mean, by that share of the mean's
        last step. That gets further in a few iterations, but need not end on the means.
        """
        done, self.converged = self._iterate(max_iter, least_shift, least_gain, self._rounding())
        # As in scikit-learn, the update that would change nothing counts too.
        self.n_iter = max(self.n_iter, min(done + self.converged, max_iter))

    def settle(self, max_iter: int = 300, least_shift: float = -1.0) -> None:
        """Run, and end on freshly summed means, so that a partition always gives the same bits."""
        self.run(max_iter, least_shift)

    def row_costs(self) -> ndarray:
        return row_costs(self.X, self.centres, self.labels, self.weights)

    def result(self) -> Clustering:
        cost = float(self.row_costs().sum())
        return Clustering(self.centres.copy(), self.labels.copy(), cost, self.n_iter)


class Lloyd(BaseLloyd):
    """For dense rows. The bounds outlast every edit."""

    X: ndarray

    def __init__(
        self, X: ndarray, centres: ndarray, weights: ndarray, on_sphere: bool = False
    ) -> None:
        super().__init__(X, weights, on_sphere)
        n, d = X.shape
        self.centres = as_centres(self.allowed(centres))
        self.frame = frame_for(X, self.centres, keeps_rows=n * (2 * d + 32) < 0.8 * _spare_bytes(X))
        padded = (n + 7) & -8
        self.bounds = bounds.Bounds(
            np.zeros(padded, np.int32),
            np.zeros(padded, np.float32),
            np.zeros(padded, np.float32),
            np.zeros((len(centres) + 1, 4), np.float32),
            np.empty((n, 2), np.int32),
            np.zeros((-(-n // block_rows.py_func(d)), 2), np.int64),
        )
        self.labels = self.bounds.labels[:n]
        self.groups = _new_groups(X, len(centres), self.frame)
        self.progress = np.zeros(3)
        self._reassign(scan_all=True)
        self._recount()

    def _reassign(self, scan_all: bool = False) -> None:
        work = scan_work(self.X, len(self.centres))
        share(
            work,
            bounds.reassign,
            self.X,
            self.centres,
            self.frame,
            self.bounds,
            self.groups,
            scan_all,
        )

    def _recount(self) -> None:
        self.totals = cluster_totals(self.X, self.labels, len(self.centres), self.weights)
        self.peaks = np.zeros((len(self.centres), 2))
        self.bounds.tallies[:, 0] = 0

    def move_to(self, targets: ndarray) -> int:
        lloyd.move_centres(
            targets, self.centres, self.totals, self.frame, self.bounds, self.groups, self.progress
        )
        self._reassign()
        return lloyd.apply_moves(self.X, self.weights, self.bounds, self.totals)

    def means(self) -> tuple[ndarray, ndarray]:
        mass = self.totals[:, -2] * (self.totals[:, -1] > 0)
        means = self.centres.copy()
        np.divide(self.totals[:, :-2], mass[:, None], out=means, where=mass[:, None] > 0)
        return means, np.maximum(mass, 0)

    def _means(self) -> tuple[ndarray, ndarray]:
        """Running totals are exact enough for unit rows that all weigh the same."""
        if not self.on_sphere or len(self.weights) or self.X.size <= lloyd.FEW_VALUES:
            return super()._means()
        mass = self.totals[:, -1].copy()
        return self.totals[:, :-2] / np.maximum(mass, 1)[:, None], mass

    def run(
        self,
        max_iter: int = 300,
        least_shift: float = -1.0,
        least_gain: float = -1.0,
        momentum: float = 0.0,
    ) -> None:
        if self.on_sphere and not momentum:
            super().run(max_iter, least_shift, least_gain)
            self.progress[lloyd.ITERATIONS] = min(self.n_iter, max_iter - 1)
        elif has_far_centre(self.X, norms := squared_norms(self.centres)):
            # The compiled loop's running totals are too rough for far rows.
            done, _ = self._iterate(max_iter, least_shift, least_gain, np.inf)
            self._recount()
            self.progress[lloyd.ITERATIONS] = done
            self.n_iter, self.converged = max(self.n_iter, done), False
        else:
            self._run_fast(
                max_iter, least_shift, least_gain, momentum, self.ROUNDING**2 * sum(norms)
            )

    def _run_fast(
        self, max_iter: int, least_shift: float, least_gain: float, momentum: float, rounding: float
    ) -> None:
        """`_iterate` in compiled code, on running totals."""
        progress, means = self.progress, np.empty_like(self.centres)
        last_means = self.centres.copy() if momentum else means
        progress[:], reason = (0, np.inf, np.inf), None
        costs = _Descent(self)
        while True:
            reason = lead(
                scan_work(self.X, len(means)),
                reason == lloyd.PAUSED,
                lloyd.iterate,
                self.X,
                self.weights,
                self.centres,
                means,
                last_means,
                self.totals,
                self.peaks,
                self.frame,
                self.bounds,
                self.groups,
                progress,
                max_iter,
                max(least_shift, rounding),
                least_gain,
                momentum,
                self.on_sphere,
            )
            may_be_rounding = (
                reason == lloyd.STOPPED
                and progress[lloyd.GAIN] > least_gain
                and progress[lloyd.SHIFT] > least_shift
                and progress[lloyd.ITERATIONS] < max_iter
            )
            if reason == lloyd.PAUSED:
                announce("iterating")
            elif reason == lloyd.STALE:
                self._recount()
            elif reason == lloyd.EMPTY:
                empty = np.flatnonzero(self.totals[:, -1] == 0)
                means[empty] = self.centres[empty]
                fill_empty(self.X, self.weights, means, self.labels, empty)
                self.totals[empty] = 0
                self.peaks[empty] = 0
                self.move_to(self.allowed(means))
                progress[:] = progress[lloyd.ITERATIONS] + 1, np.inf, np.inf
                if not costs.fell():
                    break
            elif may_be_rounding and costs.fell():
                progress[lloyd.SHIFT] = np.inf
            else:
                break
        self.n_iter = max(self.n_iter, int(progress[lloyd.ITERATIONS]))
        self.converged = reason == lloyd.CONVERGED

    def settle(self, max_iter: int = 300, least_shift: float = -1.0) -> None:
        self.run(max_iter, least_shift)
        if self.converged and has_far_centre(self.X, squared_norms(self.centres)):
            self.run(max_iter, least_shift)  # a centre reached the far rows only on the way
        is_exact, costs = self.X.dtype.kind != "f" and not len(self.weights), _Descent(self)
        while self.converged and not is_exact and self.X.size > lloyd.FEW_VALUES:
            max_iter -= int(self.progress[lloyd.ITERATIONS])
            self._recount()
            if not self.move_to(self.allowed(self.totals[:, :-2] / self.totals[:, -2:-1])):
                return
            self.run(max_iter, least_shift)
            if not costs.fell():
                return

    def select(self, kept: ndarray, added: ndarray | None = None) -> None:
        targets = self._selection(kept, added)
        k, d = targets.shape
        numbers = np.full(len(self.centres), k, np.int32)
        numbers[kept] = np.arange(len(kept))
        bounds.renumber(len(self.X), numbers, k, self.bounds)
        totals, peaks = np.zeros((k, d + 2)), np.zeros((k, 2))
        totals[: len(kept)], peaks[: len(kept)] = self.totals[kept], self.peaks[kept]
        self.totals, self.peaks = totals, peaks
        self.centres = targets.copy()
        self.centres[len(kept) :] = np.nan
        rounded = empty_grid(k, d) if len(self.frame.centres) else self.frame.centres
        self.frame = self.frame._replace(points=empty_points(k, d)[0], centres=rounded)
        self.bounds = self.bounds._replace(motion=np.zeros((k + 1, 4), np.float32))
        del self.groups  # the old ones go before the new ones come
        self.groups = _new_groups(self.X, k, self.frame)
        self.move_to(targets)
