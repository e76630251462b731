from typing import Any, Self, cast

import numpy as np
from numpy import ndarray

from ..arrays import as_rows, as_seed
from ..cluster import guided, registry
from ..errors import InputError
from ..hints.labels import check_classes, encode, keep_numbers
from ..hints.names import vanished_classes
from .base import CentreModel, all_or_nothing, by_chunk, check_choice, check_rows


class GuidedKMeans(CentreModel):
    """The true classes behind labels that may be wrong or missing, and which labels are wrong.

    It learns from the labels, here called hints, both a distance and how far to trust them. There
    is nothing to tune, and the columns need no scaling. For the lowest k-means cost instead of the
    classes, use `LearningAugmentedKMeans`.

    X may be a SciPy sparse matrix. It then learns from the first 256 principal components.

    Parameters
    ----------
    n_clusters : int or None, for the hints' number of classes. With more, rows that fit no class
        form new clusters. With fewer, the closest classes are merged.
    metric : "euclidean", or "cosine" for rows whose length means nothing, such as text and
        embeddings. Then the centres have length 1, and `inertia_` sums 1 − cos.
    random_state : int, NumPy generator or None

    Attributes
    ----------
    labels_ : each row's cluster, from its features and its hint. Cluster i answers to the i-th
        hint in sorted order, or to the hint i if the hints are whole numbers below `n_clusters`.
    memberships_ : rows × clusters, the probabilities behind `labels_`
    cluster_names_ : the hint that each cluster answers to, or None. If the features say nothing
        about the hints, the result is that of `KMeans` and no cluster has a name.
    vanished_classes_ : the hints that name no cluster
    wrong_hint_proba_ : for each row, the probability that its hint is wrong; 0 if it has none
    disagreements_ : the rows outside their hint's cluster, the likeliest wrong hint first
    hint_names_ : the hints' classes
    hint_confusion_ : clusters × `hint_names_`, the share of a cluster's hinted rows with each hint
    cluster_centers_ : the mean of each cluster's rows. A row need not be nearest to its own.
    inertia_ : the sum of squared distances to the nearest of those centres
    predictor_ : what `predict` and `predict_proba` use

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> y[[3, 170]] = 1  # two wrong labels
    >>> y[10:20] = -1  # and ten unknown ones
    >>> model = GuidedKMeans(random_state=0).fit(X, y)
    >>> sorted(model.disagreements_.tolist())
    [3, 170]
    >>> model.labels_[10:20].tolist()
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    """

    def __init__(
        self, n_clusters: int | None = None, *, metric: str = "euclidean", random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the classes of X from the hints y.

        y holds numbers or text, with None, NaN, "" or -1 where unknown. Or it holds a row of class
        probabilities for each row of X, all NaN where unknown; a data frame's columns name them.
        """
        X, probabilities = check_rows(self, X, reset=True), None
        check_choice("metric", self.metric, registry.METRICS)
        if self.n_clusters is not None and not registry.is_count(self.n_clusters):
            raise InputError(f"n_clusters must be a whole number from 1, not {self.n_clusters!r}")
        if len(shape := np.asarray(y).shape) == 2 and shape[1] > 1:
            probabilities = as_rows(y, "y, as class probabilities,", check=False)
            hints = guided.likeliest_hints(probabilities)
            names = np.asarray(getattr(y, "columns", range(shape[1])))
        else:
            hints, names = encode(np.full(len(X), np.nan) if y is None else y)
            check_classes(hints, names, sets_k=self.n_clusters is None)
        if len(hints) != len(X):
            raise InputError(f"y has {len(hints)} hints, but X has {len(X)} rows")
        if len(names) == 0 and self.n_clusters is None:
            raise InputError(
                "this requires y to be passed, but the target y is None or has no hint"
            )
        k, seed = int(self.n_clusters or len(names)), as_seed(self.random_state)
        if probabilities is None:
            hints, names = keep_numbers(hints, names, k)
            fitted = registry.fit(
                "guided", X, k, hints=hints, weights=sample_weight, seed=seed, metric=self.metric
            )
            result = cast(guided.GuidedClustering, fitted)
        else:
            result = guided.fit_probabilities(X, k, probabilities, sample_weight, seed, self.metric)
        self._keep(result)
        self.memberships_, self.predictor_ = result.memberships, result.predictor
        self.hint_names_, self.hint_confusion_ = names, result.confusion
        choices = np.array([*names.tolist(), None], dtype=object)
        self.cluster_names_ = choices[result.hint_of]
        self.vanished_classes_ = choices[vanished_classes(hints, result.hint_of)]
        self.wrong_hint_proba_ = result.wrong_hint_proba
        self.disagreements_ = result.disagreements(hints)
        return self

    @by_chunk
    def predict(self, X: Any) -> ndarray:
        """Each row's likeliest cluster, from its features alone."""
        X = self._rows(X)
        return self.predictor_.predict(X)

    @by_chunk
    def predict_proba(self, X: Any) -> ndarray:
        """Each row's probability of each cluster, from its features alone."""
        X = self._rows(X)
        return self.predictor_.predict_proba(X)

    @by_chunk
    def predict_names(self, X: Any) -> ndarray:
        """`predict`, under the hints' own names."""
        labels = self.predict(X)
        return self.cluster_names_[labels]
