"""Centres, prepared for measuring sparse rows against them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from ...kernels import sparse
from ...kernels.frame import aligned_zeros
from ...kernels.threads import share

if TYPE_CHECKING:
    from .rows import SparseRows


def survey(centres: ndarray) -> sparse.Points:
    k = len(centres)
    support, counts = np.empty(centres.shape, np.int32), np.empty(k, np.int64)
    points = sparse.Points(centres, support, counts, np.empty(k))
    share(centres.size / 2, sparse.survey, points)
    return points


class Scan:
    """It keeps `centres` without a copy."""

    def __init__(self, X: SparseRows, centres: ndarray) -> None:
        k, d = centres.shape
        self.X, self.points = X, survey(centres)
        entries = aligned_zeros(d, (k + 15) & -16, np.empty((0, 0), np.float32))
        self.table = sparse.Table(entries, X.scale)
        sparse.tabulate(self.points, self.table)

    def label(self) -> ndarray:
        """Each row's nearest centre."""
        X, labels = self.X, np.empty(len(self.X), np.int32)
        work = X.scan_work(len(self.points.centres))
        share(work, sparse.label_rows, X.csr, self.points, self.table, labels)
        return labels
