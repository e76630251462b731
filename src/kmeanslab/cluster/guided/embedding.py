"""The dense features that `guided` learns from, where rows are sparse or compared by cosine."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray
from scipy.linalg import lu, qr

from ...arrays import as_rows, row_chunks
from ...reduce.pca import Axes, fit_pca
from ..cosine import unit_rows
from ..problem import Problem
from ..rows import take_points

COMPONENTS = 256
MOST_ROWS = 20_000  # that the components are found from
POWER_STEPS = 3
SPARE_AXES = 16


@dataclass
class Embedding:
    """Unit rows if `on_sphere`, and then their principal components, if there are any."""

    on_sphere: float  # 0 or 1, as a saved predictor holds only arrays and numbers
    mean: ndarray
    axes: ndarray  # columns × components

    @cached_property
    def _pca(self) -> Axes:
        return Axes(self.mean, self.axes.astype(np.float64).T, np.empty(0), np.nan)

    def apply(self, X: Any) -> ndarray:
        """For a block of rows."""
        X = unit_rows(X) if self.on_sphere else X
        if self.axes.size:
            return self._pca.project(X).astype(np.float32)
        return dense_block(X)

    def features(self, X: Any) -> ndarray:
        """For all rows of the problem that this was fitted to."""
        if isinstance(X, ndarray):
            return X
        width = self.axes.shape[1] or X.shape[1]
        out = np.empty((len(X), width), np.float32 if self.axes.size else X.dtype)
        for rows in row_chunks(out):
            out[rows] = self.apply(X[rows])
        return as_rows(out)


def dense_block(X: Any) -> ndarray:
    return X if isinstance(X, ndarray) else take_points(X, np.arange(len(X)))


def _rough_pairs(scatter: Any, count: int, precision: type) -> tuple[ndarray, ndarray]:
    """A solver for `fit_pca`, by randomised subspace iteration.

    Its later axes are mixes of the true ones. They serve as well as features, and Lanczos takes
    many times as long to tell them apart, since their variances are nearly equal.
    """

    def project(axes: ndarray) -> ndarray:
        return scatter.rows @ axes - np.outer(scatter.roots, scatter.rest @ axes)

    axes = np.random.default_rng(0).standard_normal((len(scatter.mean), count + SPARE_AXES))
    for _ in range(POWER_STEPS - 1):
        axes = lu(scatter.combine_rows(project(axes)), permute_l=True)[0]
    axes = qr(scatter.combine_rows(project(axes)), mode="economic")[0]
    points = project(axes)
    values, mixes = np.linalg.eigh(points.T @ points)
    return values[::-1][:count], axes @ mixes[:, ::-1][:, :count]


def fit_embedding(problem: Problem) -> Embedding:
    """Sparse rows with no more columns than `COMPONENTS` are their own features."""
    X, weights, (n, d) = problem.X, problem.weights, problem.X.shape
    if isinstance(X, ndarray) or d <= COMPONENTS:
        return Embedding(float(problem.on_sphere), np.zeros(d), np.empty((d, 0), np.float32))
    if n > MOST_ROWS:
        rows = np.flatnonzero(weights) if len(weights) else np.arange(n)
        rows = np.sort(problem.rng.permutation(rows)[:MOST_ROWS])
        X, weights = X[rows], weights[rows] if len(weights) else weights
    solver = _rough_pairs if min(X.shape) > 4 * COMPONENTS else None
    found = fit_pca(X, min(COMPONENTS, len(X)), weights if len(weights) else None, solver)
    count = max(np.count_nonzero(found.variances > 1e-10 * found.total_variance), 1)
    axes = np.ascontiguousarray(found.components[:count].T, np.float32)
    return Embedding(float(problem.on_sphere), found.mean, axes)
