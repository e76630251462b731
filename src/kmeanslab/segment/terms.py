"""The columns that tell clusters of sparse rows apart. For text, these are words."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from kmeanslab.cluster.assign import label_means

_TERMS = 8


class Term(NamedTuple):
    name: str
    share: float  # of the cluster's rows that have it
    overall: float  # of all rows


def telling_terms(
    Z: Any, labels: ndarray, k: int, weights: ndarray | None, names: list[str]
) -> list[list[Term]]:
    """For each cluster, the columns that are both heavy in it and heavier than elsewhere.

    The score is m log(m / M), for the mean sizes m in the cluster and M in all rows.
    """

    def means_of(values: ndarray) -> tuple[ndarray, ndarray]:
        means, mass = label_means(Z.with_values(values), labels, k, weights)
        return (means := np.nan_to_num(means, copy=False)), mass @ means / mass.sum()

    sizes, usual = means_of(np.abs(Z.matrix.data))
    shares, overall = means_of(np.ones_like(Z.matrix.data))
    found = []
    for own, share in zip(sizes, shares, strict=True):
        above = np.flatnonzero(own > usual * (1 + 1e-9))
        scores = own[above] * np.log(own[above] / usual[above])
        best = above[np.argsort(-scores, kind="stable")[:_TERMS]]
        found.append([Term(names[i], float(share[i]), float(overall[i])) for i in best])
    return found


def column_variances(
    Z: Any, labels: ndarray, k: int, weights: ndarray | None
) -> tuple[ndarray, ndarray]:
    """Each column's variance, and the part of it that lies between the clusters."""
    means, mass = label_means(Z, labels, k, weights)
    means, shares = np.nan_to_num(means, copy=False), mass / mass.sum()
    mean, everything = shares @ means, np.zeros_like(labels)
    squares = label_means(Z.with_values(Z.matrix.data**2), everything, 1, weights)[0][0]
    variance = (squares - mean**2).clip(0)
    return variance, np.minimum(shares @ (means - mean) ** 2, variance)
