from numbers import Real
from typing import Any, Self

import numpy as np
from numpy import ndarray
from sklearn.utils.validation import check_is_fitted

from ..arrays import as_weights
from ..cluster.registry import is_count
from ..cluster.rows import is_dask
from ..errors import InputError
from ..reduce.pca import Axes, Cloud, fix_null_axes
from .base import (
    Reducer,
    all_or_nothing,
    by_chunk,
    check_choice,
    check_codes,
    check_rows,
    mean_over_rows,
)
lazy from ..distributed.loading import load
lazy from ..distributed.pca import DistributedCloud

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")
_EPSILON = float(np.finfo(np.float64).eps)


class PCA(Reducer):
    """Principal component analysis. In each component, the largest entry is positive.

    X may be a SciPy sparse matrix. It is centred implicitly, and never made dense. It may also be a
    Dask array or data frame, whose rows stay on the workers. `transform` is then lazy.

    Parameters
    ----------
    n_components : int from 0, which reconstructs the mean; None for all; a share between 0 and 1,
        for the fewest that explain more than that of the variance; or "mle" for Minka's choice
    whiten : bool, whether `transform` scales each coordinate to a variance of 1
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state :
        scikit-learn's, with no effect here. X is never changed, and the axes are always converged.

    Attributes
    ----------
    components_ : components × columns, the axes by falling variance
    mean_ : the columns' means
    explained_variance_ : the variance along each axis, divided by N − 1
    explained_variance_ratio_ : the same, as a share of the total
    singular_values_ : those of the centred rows
    noise_variance_ : the mean variance along the axes that were left out
    n_components_, n_samples_ : the numbers of axes and of rows

    Examples
    --------
    >>> rows = [[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]]
    >>> model = PCA(1).fit(rows)
    >>> model.components_.round(2).tolist()
    [[0.6, 0.8]]
    >>> model.transform([[9.0, 12.0]]).round(2).tolist()
    [[10.0]]
    """

    _takes_sparse = True

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the axes. A weight acts as that many copies of its row; y is ignored."""
        check_choice("svd_solver", self.svd_solver, _SOLVERS)
        check_choice("whiten", self.whiten, (True, False))
        X = check_rows(self, X, reset=True, distributed=True)
        if is_dask(X):
            with load(X, sample_weight) as rows:
                return self._fit(DistributedCloud(rows))
        return self._fit(Cloud(X, as_weights(sample_weight, len(X))))

    def _fit(self, cloud: Cloud) -> Self:
        (n, d), mass, divisor = cloud.shape, cloud.mass, cloud.divisor
        # Copies of rows add axes with no variance. Huge weights must not ask for d × d of those.
        rows = int(max(cloud.count, min(mass, 10 * n)))
        axes = self._find_axes(cloud, rows)
        count = len(axes.components)
        self.mean_, self.components_ = axes.mean, axes.components
        self.explained_variance_ = axes.variances
        self.explained_variance_ratio_ = axes.variances / (axes.total_variance or 1.0)
        self.singular_values_ = np.sqrt(axes.variances * divisor)
        self.n_components_ = self._n_features_out = count
        self.n_samples_, self.noise_variance_ = n, 0.0
        if count < min(rows, d):
            rest = axes.total_variance - float(axes.variances.sum())
            if rest < 1e-4 * axes.total_variance:  # the difference has lost its digits
                rest = cloud.mean_error(axes) * (mass / divisor)
            self.noise_variance_ = rest / (min(rows, d) - count)
        return self

    def _find_axes(self, cloud: Cloud, rows: int) -> Axes:
        wanted: Any = self.n_components
        if is_count(wanted, least=0):
            return cloud.axes(wanted)
        is_share, (n, d) = isinstance(wanted, Real) and 0 < float(wanted) < 1, cloud.shape
        if not (is_share or wanted is None or str(wanted) == "mle"):
            raise InputError(
                'n_components must be a whole number from 0, a share between 0 and 1, "mle" or '
                f"None, not {wanted!r}"
            )
        if wanted == "mle" and n < d:
            raise InputError('n_components="mle" needs at least as many rows as columns')
        count = min(n, d)
        if is_share and cloud.is_sparse:  # all axes would be as large as dense rows
            count = min(count, 64)
        axes = cloud.axes(count)
        while count < min(n, d) and axes.variances.sum() <= wanted * axes.total_variance:
            axes = cloud.axes(count := min(2 * count, n, d))
        if wanted is None:
            return fix_null_axes(axes, min(rows, d)) if n < d else axes
        if is_share:
            count = int((axes.variances.cumsum() <= wanted * axes.total_variance).sum()) + 1
        else:
            from sklearn.decomposition._pca import _infer_dimension

            count = int(_infer_dimension(axes.variances, rows))
        return Axes(axes.mean, axes.components[:count], axes.variances[:count], axes.total_variance)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "components_" in state and "noise_variance_" not in state:  # as in version 0.1.0
            kept, share = self.explained_variance_.sum(), self.explained_variance_ratio_.sum()
            rest = max(kept / share - kept, 0.0) if share else np.nan
            self.noise_variance_ = rest / max(len(self.mean_) - self.n_components_, 1)

    def _axes(self) -> Axes:
        check_is_fitted(self, "components_")
        return Axes(self.mean_, self.components_, self.explained_variance_, np.nan)

    @by_chunk
    def transform(self, X: Any) -> ndarray:
        """The rows' coordinates on the components."""
        codes = self._axes().project(check_rows(self, X, reset=False))
        if self.whiten:
            deviations = np.sqrt(self.explained_variance_)
            codes /= np.maximum(deviations, _EPSILON * (deviations.max(initial=0) or 1))
        return codes

    @by_chunk
    def inverse_transform(self, X: Any) -> ndarray:
        """Rows in the original space, from their coordinates."""
        axes, codes = self._axes(), check_codes(X, self.n_components_)
        return axes.restore(codes * np.sqrt(axes.variances) if self.whiten else codes)

    def reconstruction_error(self, X: Any, sample_weight: Any = None) -> float:
        """The mean squared distance from the rows to their reconstructions."""
        return mean_over_rows(self._errors(X), sample_weight)

    @by_chunk
    def _errors(self, X: Any) -> ndarray:
        return self._axes().errors(check_rows(self, X, reset=False))

    def _model_variances(self) -> tuple[ndarray, float]:
        """Probabilistic PCA's variance along each component, and in every other direction."""
        variances = self._axes().variances
        signal = np.maximum(variances - self.noise_variance_, 0)
        if self.whiten:  # scikit-learn's model scales the components too
            signal *= variances
        # Data that lies flat has no density, so no variance may be quite 0.
        noise = self.noise_variance_ or _EPSILON**2 * (float(signal.max(initial=0)) or 1.0)
        return signal + noise, noise

    def _matrix(self, along: ndarray, across: float) -> ndarray:
        """The symmetric matrix with these eigenvalues along the components and across them."""
        count, d = self.components_.shape
        across = across if count < d else 0.0
        return self.components_.T * (along - across) @ self.components_ + across * np.eye(d)

    def get_covariance(self) -> ndarray:
        """The covariance under probabilistic PCA."""
        return self._matrix(*self._model_variances())

    def get_precision(self) -> ndarray:
        """The inverse of `get_covariance()`."""
        along, across = self._model_variances()
        return self._matrix(1 / along, 1 / across)

    @by_chunk
    def score_samples(self, X: Any) -> ndarray:
        """Each row's log-likelihood under probabilistic PCA."""
        along, across = self._model_variances()
        axes, X = self._axes(), check_rows(self, X, reset=False)
        terms = ((axes.project(X) / np.sqrt(along)) ** 2).sum(axis=1)
        terms += np.log(2 * np.pi * along).sum()
        if left_out := X.shape[1] - len(along):
            terms += axes.errors(X) / across + left_out * np.log(2 * np.pi * across)
        return -terms / 2

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The rows' mean log-likelihood."""
        return mean_over_rows(self.score_samples(X), sample_weight)
