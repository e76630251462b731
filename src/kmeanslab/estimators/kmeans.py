from contextlib import nullcontext
from typing import Any, Self

from ..progress import watching
from .base import CentreModel, all_or_nothing, check_choice, check_rows


class KMeans(CentreModel):
    """Exact k-means, with a split-and-merge search that leaves local minima.

    X may be an array, a data frame or a SciPy sparse matrix, which is never made dense. It may
    also be a Dask array or data frame. The rows then stay on the workers, and `labels_`, `predict`
    and `transform` are lazy Dask arrays.

    Parameters
    ----------
    n_clusters : int
    metric : "euclidean", or "cosine" for spherical k-means. Then the centres have length 1, a row's
        length changes nothing, and `inertia_` sums 1 − cos. A row of zeros has no say in the
        centres, costs nothing and goes to cluster 0.
    min_size, max_size : int for a number of rows, float for a share of them, or None. `labels_` is
        then the cheapest assignment within these limits, while `predict` gives the nearest centre.
        Both at `1 / n_clusters` give equal sizes. They count rows, whatever their weights.
    init : "k-means++", "random", "farthest", an array of centres, or a function
        `init(X, n_clusters, random_state)` that returns one
    split_merge : True for the search, False for plain Lloyd, "paper" for paper A's single move.
        "quick" searches briefly and stops before Lloyd converges, for large sets of embeddings.
        "auto" searches, unless `init` is an array or a function.
    n_init : int, the number of starts, of which the cheapest result is kept. "auto" is 10 if
        `init` is "random" or a function, and otherwise 1.
    max_iter : int, the limit on each run of Lloyd
    tol : float. Lloyd stops once the centres' squared shift is at most `tol` times the columns'
        mean variance. At 0 it runs until no row changes cluster.
    random_state : int, NumPy generator or None
    verbose : int or bool, whether to print the cost as it falls
    algorithm, copy_x : scikit-learn's, with no effect here. Both of its algorithms give the same
        labels, and X is never changed.

    Attributes
    ----------
    cluster_centers_ : clusters × columns
    labels_ : each row's cluster, from 0
    inertia_ : the cost, which is the sum of the rows' squared distances to their centres
    n_iter_ : the iterations in the longest run of Lloyd
    n_distinct_clusters_ : fewer than `n_clusters` only if X has fewer distinct rows
    history_ : rows of (seconds, best cost so far)

    Examples
    --------
    >>> rows = [[0.0], [1.0], [2.0], [10.0]]
    >>> KMeans(2, max_size=2, random_state=0).fit(rows).labels_.tolist()
    [0, 0, 1, 1]
    >>> rows = [[0, 1], [1, 90], [2, 0], [70, 1]]
    >>> KMeans(2, metric="cosine", random_state=0).fit(rows).labels_.tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        min_size: float | None = None,
        max_size: float | None = None,
        init: Any = "k-means++",
        split_merge: bool | str = "auto",
        n_init: int | str = 1,
        max_iter: int = 300,
        tol: float = 0.0,
        random_state: Any = None,
        verbose: int = 0,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.min_size = min_size
        self.max_size = max_size
        self.init = init
        self.split_merge = split_merge
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose
        self.copy_x = copy_x
        self.algorithm = algorithm

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A weight acts as that many copies of its row; y is ignored."""
        check_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        is_free = self.min_size is None and self.max_size is None
        X, split_merge = check_rows(self, X, reset=True, distributed=is_free), self.split_merge
        if str(split_merge) == "auto":
            split_merge = isinstance(self.init, str)
        with watching(_print_cost) if self.verbose else nullcontext():
            self._fit_as("kmeans", X, sample_weight, split_merge=split_merge)
        return self


def _print_cost(stage: str, cost: float | None) -> None:
    if cost is not None:
        print(f"{stage}: inertia {cost:.10g}")
