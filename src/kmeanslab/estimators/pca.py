from typing import Any, Self

import numpy as np
from numpy import ndarray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from ..cluster.registry import is_count
from ..errors import InputError
from ..reduce.pca import Axes, fit_pca
from .base import check_rows


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal component analysis. In each component, the largest entry is positive.

    Parameters
    ----------
    n_components : int from 0, which reconstructs the mean; None for all; or a share between 0 and
        1, for the fewest that explain more than that of the variance

    Attributes
    ----------
    components_, mean_, explained_variance_ (divided by N − 1), explained_variance_ratio_,
    n_components_
    """

    def __init__(self, n_components: float | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the axes. A weight acts as that many copies of its row; y is ignored."""
        X = check_rows(self, X, reset=True)
        wanted = self.n_components
        share = wanted if isinstance(wanted, float) and 0 < wanted < 1 else None
        count: Any = min(X.shape) if wanted is None or share else wanted
        if not is_count(count, least=0):
            raise InputError(
                "n_components must be a whole number from 0, a share between 0 and 1, or None, "
                f"not {count!r}"
            )
        axes = fit_pca(X, count, sample_weight)
        if share:
            too_few = axes.variances.cumsum() <= share * axes.total_variance
            count = min(int(too_few.sum()) + 1, count)
        elif wanted is None and count < X.shape[1]:
            # The rows span only part of the space, and any axis beyond it would be arbitrary.
            count = int((axes.variances > 1e-14 * axes.total_variance).sum())
        self.mean_, self.components_ = axes.mean, axes.components[:count]
        self.explained_variance_ = axes.variances[:count]
        self.explained_variance_ratio_ = self.explained_variance_ / (axes.total_variance or 1.0)
        self.n_components_ = self._n_features_out = count
        return self

    def _axes(self) -> Axes:
        check_is_fitted(self, "components_")
        return Axes(self.mean_, self.components_, self.explained_variance_, np.nan)

    def transform(self, X: Any) -> ndarray:
        """The rows' coordinates on the components."""
        return self._axes().project(check_rows(self, X, reset=False))

    def inverse_transform(self, X: Any) -> ndarray:
        """Rows in the original space, from their coordinates."""
        axes, X = self._axes(), check_array(X, ensure_min_features=0)
        if X.shape[1] != self.n_components_:
            raise InputError(
                f"X has {X.shape[1]} columns, but there are {self.n_components_} components"
            )
        return axes.restore(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the mean squared distance from the rows to their reconstructions."""
        errors = self._axes().errors(check_rows(self, X, reset=False))
        return -float(np.average(errors, weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
