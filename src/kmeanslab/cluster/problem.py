"""What every algorithm is given."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from ..arrays import (
    KERNEL_TYPES,
    as_centres,
    as_rows,
    as_weights,
    check_magnitude,
    check_weighted_range,
    frozen,
)
from ..errors import InputError
from .assign import assign
from .cosine import directions, to_sphere, without_zero_rows
from .lloyd import BaseLloyd, Lloyd
from .result import Clustering, History
from .rows import AnyRows, as_other_rows, check_room_for_centres


@dataclass
class Problem:
    X: Any  # from `rows.as_any_rows`; an array, unless the algorithm is registered as `sparse`
    k: int
    weights: ndarray  # from `arrays.as_weights`
    hints: ndarray  # int32 codes, -1 where unknown; empty for algorithms that take none
    seed: Any
    history: History = field(default_factory=History)
    zero_rows: ndarray | None = None  # under cosine, where X has unit rows: those that are all 0

    @property
    def on_sphere(self) -> bool:
        return self.zero_rows is not None

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def allowed(self, points: ndarray) -> ndarray:
        """The nearest points at which centres may lie."""
        return directions(points) if self.on_sphere else points

    def lloyd(self, centres: ndarray) -> BaseLloyd:
        if isinstance(self.X, ndarray):
            return Lloyd(self.X, centres, self.weights, self.on_sphere)
        return self.X.lloyd(centres, self.weights, self.on_sphere)

    def check_centres(self, init: Any) -> ndarray:
        centres, wanted = as_centres(as_rows(init, "init")), (self.k, self.X.shape[1])
        if centres.shape != wanted:
            raise InputError(
                f"init must have shape {wanted}, clusters × columns, not {centres.shape}"
            )
        if self.on_sphere and not (has_length := centres.any(axis=1)).all():
            raise InputError(f"row {has_length.argmin()} of init is all 0, so it has no direction")
        return self.allowed(centres)

    def score(self, centres: ndarray, stage: str, **details: float) -> Clustering:
        """Send each row to its nearest centre, and note the cost."""
        labels, cost = assign(self.X, centres, self.weights)
        self.history.note(cost, stage)
        return Clustering(centres, labels, cost, details=details)

    def finish(self, result: Clustering) -> None:
        """Algorithms work with squared distances. Put a result in the metric's own terms."""
        if self.zero_rows is not None:
            result.metric, result.cost = "cosine", result.cost / 2
            if result.limits is None and not result.follows_hints:
                result.labels[self.zero_rows] = 0
        result.history = self.history.ending_at(result.cost)


def make_problem(
    X: AnyRows, k: int, weights: Any, hints: Any, seed: Any, metric: str = "euclidean"
) -> Problem:
    """Check that the parts fit together."""
    n = X.shape[0]
    if n < k:
        raise InputError(f"n_samples={n} should be >= n_clusters={k}: there are too few rows")
    if not isinstance(X, ndarray):
        check_room_for_centres(k, X.shape[1])
        X = as_other_rows(X)
    else:
        X = frozen(X) if X.dtype in KERNEL_TYPES and X.flags.c_contiguous else as_rows(X)
    weights = as_weights(weights, n)
    history, zero_rows = History(0.5 if metric == "cosine" else 1.0), None
    if metric == "cosine":
        X, zero_rows = to_sphere(X)
        weights = without_zero_rows(weights, zero_rows)
        if len(weights) and not weights.any():
            raise InputError("the cosine metric needs a direction, but all rows are 0")
    check_magnitude(X if isinstance(X, ndarray) else np.array([[X.min(), X.max()]]))
    check_weighted_range(X, weights)
    if hints is None:
        hints = np.empty(0, np.int32)
    elif np.shape(hints) != (n,):
        raise InputError(f"the hints must have shape ({n},), one a row, not {np.shape(hints)}")
    return Problem(X, k, weights, frozen(np.asarray(hints, np.int32)), seed, history, zero_rows)
