"""Lloyd's state for sparse rows."""

from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from ...arrays import as_centres
from ...kernels import sparse
from ...kernels.threads import share
from ..lloyd import BaseLloyd, Step
from .scan import Scan

if TYPE_CHECKING:
    from .rows import SparseRows


class SparseLloyd(BaseLloyd):
    """It keeps no distance bounds: documents lie almost equally far from all centres."""

    X: SparseRows

    def __init__(self, X: SparseRows, centres: ndarray, weights: ndarray, on_sphere: bool) -> None:
        super().__init__(X, weights, on_sphere)
        self.labels = np.zeros(len(X), np.int32)
        self.move_to(self.allowed(centres))

    def move_to(self, targets: ndarray) -> int:
        self.centres = as_centres(targets)
        self.scan = Scan(self.X, self.centres)
        moved = self._reassign()
        self.is_stale = np.ones(len(targets), bool)  # the centres that may not be their rows' mean
        return len(moved)

    def _reassign(self) -> ndarray:
        before = self.labels
        self.labels = self.scan.label()
        return self._moved_since(before)

    def _step(self) -> Step:
        """Sum afresh only the clusters whose rows changed."""
        (k, d), before = self.centres.shape, self.labels
        sizes = np.bincount(before, minlength=k)
        mass = np.bincount(before, self.weights, k) if len(self.weights) else sizes.astype(float)
        if not mass.all():
            return super()._step()
        # Short integers get a radix sort.
        rows = np.argsort(before.astype(np.int16) if k < 2**15 else before, kind="stable")
        stale, shifts = np.flatnonzero(self.is_stale), np.zeros(k)
        share(
            len(stale) * (d + self.X.size / k),
            sparse.move_to_means,
            self.X.csr,
            self.weights,
            rows,
            np.append(0, sizes.cumsum()),
            stale,
            mass,
            self.on_sphere,
            self.scan.points,
            self.scan.table,
            shifts,
        )
        moved = self._reassign()
        self.is_stale[:] = False
        self.is_stale[before[moved]] = self.is_stale[self.labels[moved]] = True
        return Step(shifts.sum(), (shifts * mass).sum(), len(moved), False)

    def _rounding(self) -> float:
        return self.ROUNDING**2 * float(self.scan.points.norms.sum())

    def row_costs(self) -> ndarray:
        costs = self.X.measure_own(self.scan.points, self.labels)
        return costs * self.weights if len(self.weights) else costs
