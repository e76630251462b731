from typing import Any, Self

from numpy import ndarray

from ..cluster.soft import responsibilities
from .base import CentreModel, all_or_nothing, by_chunk, check_rows


class SoftKMeans(CentreModel):
    """Soft k-means: a row belongs to each centre in proportion to exp(-beta × distance).

    X may be a SciPy sparse matrix, which is never made dense.

    Parameters
    ----------
    n_clusters : int
    beta : float or "auto", which follows the data's scale and keeps the centres apart. The higher
        it is, the nearer each row comes to belonging to one centre alone.
    metric : "sqeuclidean", or "euclidean" as in paper A
    init, split_merge, max_iter, random_state : as for `KMeans`
    tol : float or None. It stops when no centre coordinate moves this far, in the data's units.
        None is 1e-4 times the columns' root mean variance.

    Attributes
    ----------
    cluster_centers_ : clusters × columns
    labels_ : each row's nearest centre. `predict_proba` gives its share in each.
    inertia_ : the sum of squared distances to the nearest centre
    beta_ : the beta that was used
    free_energy_ : the soft cost, which the fit lowers
    n_distinct_clusters_ : fewer than `n_clusters` where a low beta has merged centres
    n_iter_, history_ : as for `KMeans`

    Examples
    --------
    >>> model = SoftKMeans(2, beta=0.5, random_state=0).fit([[0.0], [1.0], [9.0], [10.0]])
    >>> model.cluster_centers_.round(2).tolist()
    [[0.5], [9.5]]
    >>> model.predict_proba([[1.0], [5.0]]).round(2).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        beta: float | str = "auto",
        metric: str = "sqeuclidean",
        init: Any = "k-means++",
        split_merge: bool | str = True,
        max_iter: int = 300,
        tol: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.beta = beta
        self.metric = metric
        self.init = init
        self.split_merge = split_merge
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A weight acts as that many copies of its row; y is ignored."""
        details = self._fit_as(
            "soft_kmeans", check_rows(self, X, reset=True), sample_weight
        ).details
        self.beta_, self.free_energy_ = details["beta"], details["free_energy"]
        return self

    @by_chunk
    def predict_proba(self, X: Any) -> ndarray:
        """The responsibilities: rows × clusters, each row summing to 1."""
        return responsibilities(self._rows(X), self.cluster_centers_, self.beta_, self.metric)
