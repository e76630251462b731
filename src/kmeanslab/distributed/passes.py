"""Means and costs over all rows, each in a pass."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray

from ..arrays import row_chunks
from ..cluster.assign import cluster_totals, has_far_centre, nearest, row_costs, squared_norms
from .rows import Chunk, DistributedRows

#: Gives a chunk's labels. Negative ones are left out.
Labeller = Callable[[Chunk], ndarray]


def all_as_one(chunk: Chunk) -> ndarray:
    return np.zeros(len(chunk.X), np.int32)


def by_hint(chunk: Chunk) -> ndarray:
    return chunk.hints


def by_nearest(centres: ndarray) -> Labeller:
    return partial(_nearest, centres)


def _nearest(centres: ndarray, chunk: Chunk) -> ndarray:
    return nearest(chunk.X, centres)


def chunk_totals(chunk: Chunk, labeller: Labeller, k: int) -> ndarray:
    return cluster_totals(chunk.X, labeller(chunk), k, chunk.weights)


def _chunk_errors(chunk: Chunk, labeller: Labeller, means: ndarray) -> ndarray:
    labels, errors = labeller(chunk), np.zeros(means.shape)
    for part in row_chunks(chunk.X):
        rest = chunk.X[part] - means[labels[part]]
        errors += cluster_totals(rest, labels[part], len(means), chunk.weights[part])[:, :-2]
    return errors


def means_from(
    totals: ndarray, rows: DistributedRows, labeller: Labeller
) -> tuple[ndarray, ndarray]:
    """Each label's mean (NaN if it has no rows) and weight, as in `assign.label_means`."""
    mass = np.where(totals[:, -1] > 0, totals[:, -2], 0)
    divisor = np.where(mass > 0, mass, np.nan)[:, None]
    means = totals[:, :-2] / divisor
    if has_far_centre(rows.array, squared_norms(means)):
        means += rows.total(_chunk_errors, labeller, np.nan_to_num(means)) / divisor
    return means, mass


def label_means(rows: DistributedRows, labeller: Labeller, k: int) -> tuple[ndarray, ndarray]:
    return means_from(rows.total(chunk_totals, labeller, k), rows, labeller)


def _chunk_costs(chunk: Chunk, labeller: Labeller, centres: ndarray) -> ndarray:
    labels, k = labeller(chunk), len(centres)
    costs = row_costs(chunk.X, centres, labels, chunk.weights)
    weights = chunk.weights if len(chunk.weights) else None
    return np.stack([np.bincount(labels, costs, k), np.bincount(labels, weights, k)])


def costs_and_mass(
    rows: DistributedRows, centres: ndarray, labeller: Labeller | None = None
) -> ndarray:
    """Each cluster's sum of squared distances, and below that its weight."""
    return rows.total(_chunk_costs, labeller or by_nearest(centres), centres)


def mean_variance(rows: DistributedRows) -> float:
    [[cost], [mass]] = costs_and_mass(rows, label_means(rows, all_as_one, 1)[0], all_as_one)
    return float(cost / mass / rows.shape[1])
