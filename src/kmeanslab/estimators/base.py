"""What the classes share: scikit-learn's checks of input, and the face of a set of centres."""

import warnings
from collections.abc import Callable
from copy import copy
from functools import partial, wraps
from inspect import signature
from typing import Any, cast

import numpy as np
from numpy import ndarray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import ClassifierTags, get_tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..arrays import as_rows, as_seed, as_weights, check_unmasked, check_weighted_range
from ..cluster import registry
from ..cluster.assign import all_distances, assign, nearest
from ..cluster.cosine import cosine_assign, cosine_distances
from ..cluster.result import Clustering
from ..cluster.rows import as_other_rows, is_dask, is_sparse
from ..errors import InputError
lazy from ..distributed import kmeans as on_workers
lazy from ..distributed.collections import as_array, collect, map_rows, weighted_mean

# Chunks are plain arrays, and what has a value for each fitted row would make the tasks large.
_NOT_FOR_WORKERS = (
    *("feature_names_in_", "_sklearn_output_config", "labels_", "memberships_"),
    *("wrong_hint_proba_", "disagreements_", "disagreement_margins_"),
)


def all_or_nothing[Fit: Callable[..., Any]](fit: Fit) -> Fit:
    """Make a `fit` that raises leave the model as it was."""

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = vars(self).copy()
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Fit, guarded)


def by_chunk[Method: Callable[..., Any]](method: Method) -> Method:
    """Make a method that treats each row alone give a lazy Dask array for a Dask collection."""

    @wraps(method)
    def either(self: Any, X: Any) -> Any:
        if not is_dask(X):
            return method(self, X)
        check_is_fitted(self)
        takes_codes = method.__name__ == "inverse_transform"
        X = as_array(X) if takes_codes else check_rows(self, X, reset=False, distributed=True)
        model = copy(self)  # a later fit must not change it
        for name in _NOT_FOR_WORKERS:
            vars(model).pop(name, None)
        if hasattr(model, "set_output"):
            model.set_output(transform="default")
        return map_rows(partial(getattr(type(model), method.__name__), model), X)

    return cast(Method, either)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def check_rows(
    estimator: Any, X: Any, *, reset: bool, values: bool = True, distributed: bool = False
) -> Any:
    """Check X, and record its columns (`reset`, in `fit`) or compare them with those recorded.

    The result is an array, or `Rows` if X is sparse and the estimator's tags allow that. A Dask
    collection is collected, unless the caller can work on it where it is `distributed`.
    """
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
    if is_dask(X):
        array = as_array(X)
        columns = X._meta if hasattr(X, "columns") else np.empty((0, array.shape[1]))
        validate_data(estimator, columns, reset=reset, skip_check_array=True)
        return array if distributed else as_rows(collect(array, repr(estimator)))
    if is_sparse(X) and get_tags(estimator).input_tags.sparse:
        rows = as_other_rows(X)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return rows
    check_unmasked(X, "X")
    try:
        checked = validate_data(estimator, X, reset=reset, ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        kinds = dict(X.dtypes) if hasattr(X, "select_dtypes") else {}  # a pandas frame
        if others := [str(name) for name, dtype in kinds.items() if dtype.kind not in "biuf"]:
            raise InputError(f"X has columns that are no numbers: {', '.join(others)}") from error
        raise
    return as_rows(checked, check=values)


def check_codes(X: Any, width: int) -> ndarray:
    """The input of `inverse_transform`."""
    check_unmasked(X, "X")
    codes = check_array(X, ensure_min_features=0)
    if codes.shape[1] != width:
        raise InputError(f"X has {codes.shape[1]} columns, but there are {width} components")
    return codes


def mean_over_rows(values: Any, sample_weight: Any) -> float:
    if is_dask(values):
        return weighted_mean(values, sample_weight)
    weights = as_weights(sample_weight, len(values))
    return float((weights / weights.sum()) @ values if len(weights) else values.mean())


class Model(BaseEstimator):
    _takes_sparse = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """Lazy attributes are left out: they stand for the fitted data, and need its cluster."""
        return {key: value for key, value in super().__getstate__().items() if not is_dask(value)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before a parameter existed gets that parameter's default."""
        parameters = signature(type(self)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        super().__setstate__(defaults | state)


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Model):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class CentreModel(ClusterMixin, Reducer):
    _takes_sparse = True
    _fitted_metric = "euclidean"  # `set_params` must not change what a fitted model predicts

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self, "predict_proba"):  # scikit-learn's checks on sparse rows then read these
            tags.classifier_tags = ClassifierTags()
        return tags

    def _fit_as(self, algorithm: str, X: Any, weights: Any, **overrides: Any) -> Clustering:
        settings = {key: getattr(self, key) for key in registry.ALGORITHMS[algorithm].settings}
        settings |= overrides
        seed = as_seed(self.random_state)
        if callable(init := settings["init"]):
            # As in scikit-learn, it gets a RandomState, and a copy of the rows in floats.
            is_generator = isinstance(seed, np.random.Generator)
            draws = np.random.RandomState(seed.bit_generator if is_generator else seed)

            def start(seen: Any, k: int) -> Any:
                rows = seen if is_dask(X) else X  # the sample, or else the rows as they were given
                floats = rows.dtype if rows.dtype.kind == "f" else np.float64
                given = rows if isinstance(rows, ndarray) else rows.matrix
                return init(given.astype(floats), k, random_state=draws)

            settings["init"] = start
        fit = on_workers.fit if is_dask(X) else partial(registry.fit, algorithm)
        result = fit(X, self.n_clusters, weights=weights, seed=seed, **settings)
        self._keep(result)
        return result

    def _keep(self, result: Clustering) -> None:
        self.cluster_centers_, self._fitted_metric = result.centres, result.metric
        self.labels_ = result.labels
        self.inertia_ = result.cost
        self.n_iter_ = max(result.n_iter, 1)
        self.history_ = result.history
        self._n_features_out = k = len(result.centres)
        self.n_distinct_clusters_ = int(result.details.get("distinct_centres", k))
        if self.n_distinct_clusters_ < k:
            message = f"only {self.n_distinct_clusters_} distinct clusters exist, of {k} asked for"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _rows(self, X: Any, values: bool = True) -> Any:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return check_rows(self, X, reset=False, values=values)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, y, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> ndarray:
        """Fit, and return `transform(X)`."""
        return self.fit(X, y, sample_weight=sample_weight).transform(X)

    @by_chunk
    def predict(self, X: Any) -> ndarray:
        """Each row's nearest centre; the lower number on a tie."""
        if self._fitted_metric == "cosine":
            return cosine_assign(self._rows(X), self.cluster_centers_)[0]
        return nearest(self._rows(X, values=False), self.cluster_centers_)

    @by_chunk
    def transform(self, X: Any) -> ndarray:
        """Each row's distance to each centre: Euclidean, or 1 − cos under that metric."""
        X = self._rows(X)
        if self._fitted_metric == "cosine":
            distances = cosine_distances(X, self.cluster_centers_)
        else:
            distances = all_distances(X, self.cluster_centers_)
            np.sqrt(distances, out=distances)
        return distances.astype(np.float32) if X.dtype == np.float32 else distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost of X under the fitted centres."""
        if is_dask(X):
            X = check_rows(self, X, reset=False, distributed=True)
            return -on_workers.cost(X, self.cluster_centers_, sample_weight, self._fitted_metric)
        X = self._rows(X)
        weights = as_weights(sample_weight, len(X))
        if self._fitted_metric == "cosine":
            return -cosine_assign(X, self.cluster_centers_, weights)[1]
        check_weighted_range(X, weights)
        return -assign(X, self.cluster_centers_, weights)[1]
