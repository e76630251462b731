from typing import Any, Self

from .base import CentreModel, check_rows


class KMeans(CentreModel):
    """Exact k-means, with a split-and-merge search that leaves local minima.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", "farthest" or an array of centres
    split_merge : True for the search, False for plain Lloyd, "paper" for paper A's single move
    n_init : int, the number of starts, of which the cheapest result is kept; "auto" is 1
    max_iter : int, the limit on each run of Lloyd
    tol : float. Lloyd stops once the centres' squared shift is at most `tol` times the columns'
        mean variance. At 0 it runs until no row changes cluster.
    random_state : int, NumPy generator or None

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, n_distinct_clusters_
    history_ : rows of (seconds, best cost so far)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        split_merge: bool | str = True,
        n_init: int | str = 1,
        max_iter: int = 300,
        tol: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.split_merge = split_merge
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A weight acts as that many copies of its row; y is ignored."""
        self._fit_as("kmeans", check_rows(self, X, reset=True), sample_weight)
        return self
