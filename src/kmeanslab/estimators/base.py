"""What the classes share: scikit-learn's checks of input, and the face of a set of centres."""

import warnings
from typing import Any

import numpy as np
from numpy import ndarray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import as_rows
from ..cluster import registry
from ..cluster.assign import all_distances, assign, nearest
from ..cluster.result import Clustering
from ..errors import InputError


def check_rows(estimator: Any, X: Any, *, reset: bool, values: bool = True) -> ndarray:
    """Check X, and record its columns (`reset`, in `fit`) or compare them with those recorded."""
    state = vars(estimator)
    is_plain = type(X) is ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "biuf"
    # scikit-learn's checks take longer than a small fit, and a plain array needs none of them.
    if is_plain and "feature_names_in_" not in state:
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if state.get("n_features_in_") == X.shape[1]:
            return as_rows(X, check=values)
    if not reset:
        check_is_fitted(estimator)
    try:
        checked = validate_data(estimator, X, reset=reset, ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        kinds = dict(X.dtypes) if hasattr(X, "select_dtypes") else {}  # a pandas frame
        if others := [str(name) for name, dtype in kinds.items() if dtype.kind not in "biuf"]:
            raise InputError(f"X has columns that are no numbers: {', '.join(others)}") from error
        raise
    return as_rows(checked, check=values)


def as_seed(random_state: Any) -> Any:
    """What `numpy.random.default_rng` takes, from what scikit-learn takes."""
    if isinstance(random_state, np.random.RandomState):
        return random_state.randint(2**31, size=4)
    return random_state


class CentreModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    def _fit_as(self, algorithm: str, X: ndarray, weights: Any) -> Clustering:
        settings = {key: getattr(self, key) for key in registry.ALGORITHMS[algorithm].settings}
        seed = as_seed(self.random_state)
        result = registry.fit(algorithm, X, self.n_clusters, weights=weights, seed=seed, **settings)
        self._keep(result)
        return result

    def _keep(self, result: Clustering) -> None:
        self.cluster_centers_ = result.centres
        self.labels_ = result.labels
        self.inertia_ = result.cost
        self.n_iter_ = max(result.n_iter, 1)
        self.history_ = result.history
        self._n_features_out = k = len(result.centres)
        self.n_distinct_clusters_ = int(result.details.get("distinct_centres", k))
        if self.n_distinct_clusters_ < k:
            message = f"only {self.n_distinct_clusters_} distinct clusters exist, of {k} asked for"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _rows(self, X: Any, values: bool = True) -> ndarray:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return check_rows(self, X, reset=False, values=values)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, y, sample_weight=sample_weight).labels_

    def predict(self, X: Any) -> ndarray:
        """Each row's nearest centre; the lower number on a tie."""
        return nearest(self._rows(X, values=False), self.cluster_centers_)

    def transform(self, X: Any) -> ndarray:
        """Each row's distance to each centre."""
        X = self._rows(X)
        distances = all_distances(X, self.cluster_centers_)
        np.sqrt(distances, out=distances)
        return distances.astype(np.float32) if X.dtype == np.float32 else distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of X under the fitted centres."""
        return -assign(self._rows(X), self.cluster_centers_, sample_weight)[1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
