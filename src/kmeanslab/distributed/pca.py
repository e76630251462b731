"""PCA on the workers. They sum the scatter matrix or its products, and the solvers run here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy import ndarray

from ..arrays import frozen, near_one
from ..cluster.assign import nearest
from ..cluster.cosine import directions
from ..cluster.result import Clustering
from ..reduce import pca
from ..reduce.scatter import Scatter
from . import passes
from .collections import map_rows
from .kmeans import Run
from .loading import load
from .rows import Chunk, DistributedRows


def _chunk_scatter(chunk: Chunk, mean: ndarray, unit: float, method: str, *args: object) -> ndarray:
    weights = chunk.weights if unit == 1 else frozen(chunk.weights / unit)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.atleast_1d(getattr(Scatter(chunk.X, weights, mean), method)(*args))


class _Scatter:
    """The sum of the chunks' `Scatter` about the mean of all rows."""

    def __init__(self, rows: DistributedRows, unit: float) -> None:
        self.mean = passes.label_means(rows, passes.all_as_one, 1)[0][0]
        self._total = partial(rows.total, _chunk_scatter, self.mean, unit)

    def trace(self) -> float:
        return float(self._total("trace")[0])

    def matrix(self, precision: type) -> ndarray:
        return self._total("matrix", precision)

    def times(self, vectors: ndarray, precision: type) -> ndarray:
        return self._total("times", vectors, precision)


def _heaviest(chunk: Chunk) -> float:
    return float(chunk.weights.max())


def _weight_sums(chunk: Chunk, unit: float) -> ndarray:
    weights = chunk.weights / unit
    return np.array([np.count_nonzero(weights), weights.sum(), weights @ weights])


def _chunk_errors(chunk: Chunk, axes: pca.Axes) -> ndarray:
    errors = axes.errors(chunk.X)
    return np.array([errors @ chunk.weights if len(chunk.weights) else errors.sum()])


class DistributedCloud(pca.Cloud):
    def __init__(self, rows: DistributedRows) -> None:
        self.rows, self.shape, self.unit = rows, rows.shape, 1.0
        self.count, self.mass, self.divisor = len(rows), len(rows), max(len(rows) - 1, 1)
        if rows.weights is not None:
            self.unit = near_one(np.array([rows.reduce(_heaviest, max)]))[1]
            count, mass, squares = rows.total(_weight_sums, self.unit).tolist()
            self.count, self.mass = int(count), mass * self.unit
            self.divisor = pca.divisor_for(self.mass, squares / mass * self.unit)
        self.scatter = _Scatter(rows, self.unit)

    def axes(self, count: int) -> pca.Axes:
        n, d = self.shape
        pca.check_count(n, d, count)
        solvers = pca.by_covariance, pca.by_krylov  # `by_gram` needs all rows in one place
        precisions = pca.precisions_for(self.rows.array)
        solver = partial(pca.choose_solver, n, d, count, among=solvers)
        return pca.solve(self.scatter, n, count, precisions, solver, self.divisor / self.unit)

    def mean_error(self, axes: pca.Axes) -> float:
        return float(self.rows.total(_chunk_errors, axes)[0] / self.mass)


def _nearest_after(axes: pca.Axes, centres: ndarray, chunk: Chunk) -> ndarray:
    return nearest(axes.project(chunk.X), centres)


def fit_reduced(run: Run, components: int | None, fit: Callable[[Run], Clustering]) -> Clustering:
    """`pipeline.fit_and_lift` on the workers: fit after PCA, if any, and return to all columns."""
    if components is None:
        return fit(run)
    rows = run.rows
    axes = DistributedCloud(rows).axes(components)
    with load(map_rows(axes.project, rows.array), rows.weights, rows.hints) as reduced:
        found = fit(Run(reduced, run.k, run.rng, run.classes))
    centres, mass = passes.label_means(rows, partial(_nearest_after, axes, found.centres), run.k)
    centres[mass == 0] = axes.restore(found.centres[mass == 0])
    lifted = run.score(directions(centres) if rows.on_sphere else centres)
    return replace(lifted, n_iter=found.n_iter, hint_of=found.hint_of)
