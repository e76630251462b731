"""Hard k-means on the workers: the ordinary fit on a sample, then Lloyd on all rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy import ndarray

from ..arrays import as_rows
from ..cluster import kmeans, registry
from ..cluster.assign import nearest
from ..cluster.cosine import cosine_assign
from ..cluster.problem import Problem, make_problem
from ..cluster.result import Clustering, History
from ..errors import InputError
from ..progress import announce, watching
from . import passes, sample
from .collections import as_array, map_rows, with_sizes
from .lloyd import DistributedLloyd
from .loading import load
from .rows import DistributedRows

SEARCHES = 3  # they make up for what a sample hides, and cost little beside passes over all rows


class Run:
    """One fit's rows, its clock and its sample."""

    def __init__(self, rows: DistributedRows, k: int, seed: Any, classes: int = 0) -> None:
        if not registry.is_count(k):
            raise InputError(f"n_clusters must be a whole number from 1, not {k!r}")
        if len(rows) < k:
            raise InputError(
                f"n_samples={len(rows)} should be >= n_clusters={k}: there are too few rows"
            )
        self.rows, self.k, self.classes = rows, int(k), classes
        self.rng = np.random.default_rng(seed)
        self.metric = "cosine" if rows.on_sphere else "euclidean"
        self.history = History(0.5 if rows.on_sphere else 1.0)

    @cached_property
    def sample(self) -> Problem:
        X, weights, hints = sample.draw(self.rows, self.k, self.rng, self.classes)
        if len(X) < self.k:  # few rows have any weight
            spare = np.arange(self.k).clip(max=len(X) - 1)
            weights = np.where(np.arange(self.k) < len(X), weights[spare], 0)  # type: ignore[index]
            X, hints = X[spare], None if hints is None else hints[spare]
        return make_problem(X, self.k, weights, hints, self.rng, self.metric)

    def on_sample[T](self, fit: Callable[[Problem], T]) -> T:
        """The sample's costs are estimates, so they are not announced."""
        problem = self.sample
        announce("searching")
        with watching(lambda stage, cost: None):
            return fit(problem)

    def score(self, centres: ndarray) -> Clustering:
        return self._result(centres, passes.costs_and_mass(self.rows, centres)[0], 0)

    def descend(self, centres: ndarray, max_iter: int = 300, tol: float = 0.0) -> Clustering:
        least_shift = tol * passes.mean_variance(self.rows) if tol else -1.0
        state = DistributedLloyd(self.rows, centres)
        if not state.totals[:, -1].all() and (exact := self._distinct_rows(centres)):
            return exact
        state.settle(max_iter, least_shift)
        return self._result(state.centres, state.row_costs(), state.n_iter)

    def _distinct_rows(self, centres: ndarray) -> Clustering | None:
        """With fewer distinct rows than clusters, the sample has them all."""
        if found := self.on_sample(partial(kmeans.fit_distinct_rows, init=centres)):
            return replace(self.score(found.centres), details=found.details)
        return None

    def _result(self, centres: ndarray, costs: ndarray, n_iter: int) -> Clustering:
        self.history.note(float(costs.sum()), "iterating")
        cost = float(costs.sum()) * self.history.unit
        return Clustering(centres, np.empty(0, np.int32), cost, n_iter, metric=self.metric)

    def finish(self, result: Clustering, X: Any) -> Clustering:
        """With its history, and with labels that follow lazily from X, which outlasts the rows."""
        X = with_sizes(as_array(X), self.rows.sizes)
        labels: Any = map_rows(partial(_labels, result.centres, self.metric), X)
        return replace(result, labels=labels, history=self.history.ending_at(result.cost))


def _labels(centres: ndarray, metric: str, X: ndarray) -> ndarray:
    return cosine_assign(X, centres)[0] if metric == "cosine" else nearest(as_rows(X), centres)


def fit(X: Any, k: int, *, weights: Any = None, seed: Any = 0, **params: Any) -> Clustering:
    """`registry.fit("kmeans", ...)` for a Dask collection, with no limits on size."""
    params = registry.check_params("kmeans", params)
    with load(X := as_array(X), weights, metric=params.pop("metric")) as rows:
        run = Run(rows, k, seed)
        return run.finish(fit_rows(run, **params), X)


def fit_rows(
    run: Run,
    init: Any = "k-means++",
    split_merge: bool | str = True,
    max_iter: int = 300,
    tol: float = 0.0,
    **others: Any,
) -> Clustering:
    if split_merge or isinstance(init, str) or callable(init):
        settings = {"split_merge": split_merge, "max_iter": max_iter, "tol": tol, **others}
        is_whole = len(run.sample.X) == len(run.rows)
        if split_merge is True and not is_whole and settings.get("n_init", 1) == 1:
            settings["n_init"] = SEARCHES
        found = run.on_sample(partial(kmeans.fit, init=init, **settings))
        if is_whole:
            return replace(run.score(found.centres), n_iter=found.n_iter, details=found.details)
        if split_merge == "quick":
            max_iter = min(max_iter, kmeans.QUICK_ITERATIONS)
        result = run.descend(found.centres, max_iter, tol)
        if isinstance(init, str) and not result.details:
            result.centres = result.centres[kmeans.canonical_order(result.centres)]
        return result
    shaped = make_problem(np.ones((1, run.rows.shape[1])), 1, None, None, 0, run.metric)
    return run.descend(replace(shaped, k=run.k).check_centres(init), max_iter, tol)


def cost(X: Any, centres: ndarray, weights: Any, metric: str) -> float:
    with load(X, weights, metric=metric) as rows:
        return float(passes.costs_and_mass(rows, centres)[0].sum()) / (1 + rows.on_sphere)
