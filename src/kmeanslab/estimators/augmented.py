from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy import ndarray

from .. import pipeline
from ..arrays import as_seed
from ..cluster import registry
from ..cluster.cosine import unit_rows
from ..cluster.rows import is_dask
from ..errors import InputError
from ..hints.labels import check_classes, disagreements, encode, keep_numbers
from ..hints.names import earned_names, vanished_classes
from .base import CentreModel, all_or_nothing, by_chunk, check_choice, check_rows
lazy from ..distributed import hinted as on_workers

METHODS = registry.COST_METHODS


class LearningAugmentedKMeans(CentreModel):
    """k-means that starts from hints: labels that may be partly wrong or missing.

    Its aim is the lowest k-means cost, so it moves rows out of their class where that is cheaper.
    To keep the classes, use `GuidedKMeans`. With the method "auto", "label_means" or "lloyd", X and
    the hints may be Dask collections, which stay on the workers.

    Parameters
    ----------
    n_clusters : int or None, for the hints' number of classes
    method : "auto", "label_means", "sampling", "lloyd", "ergun", "ergun_fast", "nguyen" or
        "fast_filtering"
    metric : "euclidean" or "cosine", as for `KMeans`. Cosine, and sparse rows without
        `n_components`, need the method "auto", "label_means" or "lloyd".
    alpha : float or None. The share of wrong hints that the last four methods allow for; None
        tries 15 values and keeps the cheapest.
    n_components : int or None. The method works after PCA to this many components; the centres and
        the cost are still in the space of X.
    random_state : int, NumPy generator or None

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, n_distinct_clusters_, history_ : as for `KMeans`
    cluster_names_ : each cluster's name: a hint that its rows carry clearly more often than
        chance would give, or None
    vanished_classes_ : the hints that name no cluster
    disagreements_ : the rows outside their hint's cluster, the most clearly wrong first
    disagreement_margins_ : how clearly, from 0 to 1
    alpha_ : the alpha that was used, or None

    Examples
    --------
    >>> rows = [[0.0], [1.0], [2.0], [3.0], [10.0], [11.0], [12.0], [13.0]]
    >>> hints = ["low", "low", "low", None, "high", "high", "high", "low"]
    >>> model = LearningAugmentedKMeans(random_state=0).fit(rows, hints)
    >>> model.predict_names([[2.5], [14.0]]).tolist()
    ['low', 'high']
    >>> model.disagreements_.tolist()
    [7]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = "auto",
        metric: str = "euclidean",
        alpha: float | None = None,
        n_components: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.metric = metric
        self.alpha = alpha
        self.n_components = n_components
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster X with the hints y: numbers or text, with None, NaN, "" or -1 where unknown."""
        check_choice("method", self.method, tuple(METHODS))
        check_choice("metric", self.metric, registry.METRICS)
        if self.n_components is not None and not registry.is_count(self.n_components):
            raise InputError(
                f"n_components must be a whole number from 1, not {self.n_components!r}"
            )
        X = check_rows(self, X, reset=True, distributed=self.method in registry.DISTRIBUTED)
        fit = self._fit_on_workers if is_dask(X) else self._fit_here
        names, hint_of, vanished = fit(X, y, sample_weight)
        choices = np.array([*names.tolist(), None], dtype=object)
        self.cluster_names_, self.vanished_classes_ = choices[hint_of], choices[vanished]
        return self

    def _count_clusters(self, hints: ndarray, names: ndarray) -> int:
        if len(names) == 0 and (self.n_clusters is None or self.method != "auto"):
            raise InputError(
                "this requires y to be passed, but the target y is None or has no hint"
            )
        check_classes(hints, names, sets_k=self.n_clusters is None)
        return len(names) if self.n_clusters is None else self.n_clusters

    def _settings(self) -> dict[str, Any]:
        return {} if self.alpha is None else {"alpha": self.alpha}

    def _fit_here(self, X: Any, y: Any, weights: Any) -> tuple[ndarray, ndarray, ndarray]:
        """Return the hints' names, the hint that each cluster has earned, and those of none."""
        X = unit_rows(X) if self.metric == "cosine" else X
        hints, names = encode(np.full(len(X), np.nan) if y is None else y)
        if len(hints) != len(X):
            raise InputError(f"y has {len(hints)} hints, but X has {len(X)} rows")
        k = self._count_clusters(hints, names)
        hints, names = keep_numbers(hints, names, k)
        reduced = None
        if self.n_components is not None:
            reduced, _ = pipeline.reduce(X, self.n_components, weights)
        settings = self._settings()
        settings |= {"hints": hints, "weights": weights, "seed": as_seed(self.random_state)}
        if self.metric == "cosine" and reduced is None:
            settings["metric"] = self.metric
        fit: Any = partial(registry.fit, self.method, k=k, **settings)
        # PCA keeps unit rows' distances but not their angles, so only the lift is by cosine.
        _, result = pipeline.fit_and_lift(
            lambda rows: replace(fit(rows), metric=self.metric), X, reduced, weights
        )
        self._keep(result)
        self.alpha_ = result.details.get("alpha")
        hint_of = earned_names(X, result, hints, weights)
        self.disagreements_, self.disagreement_margins_ = disagreements(
            X, result.centres, result.labels, hints, hint_of
        )
        return names, hint_of, vanished_classes(hints, hint_of)

    def _fit_on_workers(self, X: Any, y: Any, weights: Any) -> tuple[ndarray, ndarray, ndarray]:
        registry.check_params(self.method, self._settings())
        hints, names = (np.int32(-1), np.empty(0)) if y is None else on_workers.encode(y)
        # Of the hints, the check only counts enough to tell ids from classes.
        k = self._count_clusters(np.zeros(min(hints.size, 1 << 20), np.int8), names)
        hints, names = on_workers.keep_numbers(hints, names, k)
        settings = weights, as_seed(self.random_state), self.metric, self.n_components
        found = on_workers.fit(self.method, X, k, hints, len(names), *settings)
        self._keep(found.result)
        self.alpha_ = None
        self.disagreements_, self.disagreement_margins_ = found.disagreements, found.margins
        return names, found.hint_of, found.vanished

    @by_chunk
    def predict_names(self, X: Any) -> ndarray:
        """`predict`, under the hints' own names."""
        labels = self.predict(X)
        return self.cluster_names_[labels]
