"""Soft k-means, whose "Momentum-Sum" weighs each row by its responsibilities."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.cluster.result import Clustering
from kmeanslab.cluster.soft import responsibilities
from kmeanslab.study.tasks import fit as general

_BLOCK_VALUES = 1 << 20


def fit(output: Path, params: dict[str, Any], **job: Any) -> None:
    momentum_sum = partial(mean_distance_sum, metric=params["metric"])
    general.fit(output, params=params, momentum_sum=momentum_sum, **job)


def mean_distance_sum(X: np.ndarray, clustering: Clustering, metric: str) -> float:
    """The sum over centres of the mean distance to it, weighted by responsibility."""
    centres, beta = clustering.centres, clustering.details["beta"]
    weighted, mass = np.zeros((2, len(centres)))
    step = max(1, _BLOCK_VALUES // centres.size)
    for start in range(0, len(X), step):
        rows = X[start : start + step]
        shares = responsibilities(rows, centres, beta, metric)
        weighted += np.einsum("nk,nk->k", shares, np.linalg.norm(rows[:, None] - centres, axis=2))
        mass += shares.sum(axis=0)
    return float(np.sum(weighted[mass > 0] / mass[mass > 0]))
