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
from .result import Clustering, History


@dataclass
class Problem:
    X: ndarray  # from `arrays.as_rows`
    k: int
    weights: ndarray  # from `arrays.as_weights`
    hints: ndarray  # int32 codes, -1 where unknown; empty for algorithms that take none
    seed: Any
    history: History = field(default_factory=History)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def check_centres(self, init: Any) -> ndarray:
        centres, wanted = as_centres(as_rows(init, "init")), (self.k, self.X.shape[1])
        if centres.shape != wanted:
            raise InputError(
                f"init must have shape {wanted}, clusters × columns, not {centres.shape}"
            )
        return centres

    def score(self, centres: ndarray, stage: str, **details: float) -> Clustering:
        """Send each row to its nearest centre, and note the cost."""
        labels, cost = assign(self.X, centres, self.weights)
        self.history.note(cost, stage)
        return Clustering(centres, labels, cost, details=details)


def make_problem(X: ndarray, k: int, weights: Any, hints: Any, seed: Any) -> Problem:
    """Check that the parts fit together."""
    n = len(X)
    if n < k:
        raise InputError(f"n_samples={n} should be >= n_clusters={k}: there are too few rows")
    if X.dtype not in KERNEL_TYPES or not X.flags.c_contiguous:
        X = as_rows(X)
    check_magnitude(X)
    weights = as_weights(weights, n)
    check_weighted_range(X, weights)
    if hints is None:
        hints = np.empty(0, np.int32)
    elif np.shape(hints) != (n,):
        raise InputError(f"the hints must have shape ({n},), one a row, not {np.shape(hints)}")
    return Problem(frozen(X), k, weights, frozen(np.asarray(hints, np.int32)), seed)
