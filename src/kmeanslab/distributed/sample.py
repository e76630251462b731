"""A weighted sample whose cost is close to that of all rows, for any centres.

It is a sensitivity sample, as in Bachem, Lucic and Krause's "Practical Coreset Constructions". A
row's chance grows with its distance from rough centres, and falls with the weight of its cluster.
So a few far rows are kept, where a uniform sample would miss them.
"""

import operator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..arrays import as_rows
from ..cluster.assign import nearest, own_distances
from ..cluster.seeding import seed
from ..progress import announce
from . import passes
from .rows import Chunk, DistributedRows

FEWEST_ROWS = 1 << 16
ROWS_A_CLUSTER = 512
MOST_VALUES = 1 << 25


class Sample(NamedTuple):
    X: ndarray
    weights: ndarray | None
    hints: ndarray | None


class _Chances(NamedTuple):
    """A row's chance is its weight times the sum of these three terms."""

    centres: ndarray
    by_cost: float  # times its squared distance
    by_cluster: ndarray
    by_hint: ndarray | None


def sample_size(k: int, d: int) -> int:
    return max(min(max(FEWEST_ROWS, ROWS_A_CLUSTER * k), MOST_VALUES // d), 16 * k)


def draw(rows: DistributedRows, k: int, rng: np.random.Generator, classes: int = 0) -> Sample:
    """The rows in order. If there are few, these are all of them, and `rng` is not used."""
    size = sample_size(max(k, classes), rows.shape[1])
    if len(rows) <= size:
        return _joined(rows.reduce(_whole, operator.add))
    announce("sampling")
    hint_mass = passes.label_means(rows, passes.by_hint, classes)[1] if classes else None

    def around(centres: ndarray) -> Sample:
        costs, mass = passes.costs_and_mass(rows, centres)
        part = size / (2 if hint_mass is None else 3)
        by_hint = None if hint_mass is None else np.append(_evenly(part, hint_mass), 0)
        chances = _Chances(centres, part / (costs.sum() or np.inf), _evenly(part, mass), by_hint)
        return _joined(rows.reduce(_pick, operator.add, chances, rng.integers(2**63)))

    # One huge outlier hides the lesser ones from the first sample, but then has a centre itself.
    first = around(passes.label_means(rows, passes.all_as_one, 1)[0])
    return around(seed(first.X, min(2 * k, len(first.X)), "plain", rng, first.weights))


def _evenly(count: float, mass: ndarray) -> ndarray:
    """The factors that give each group with any weight the same share of so many rows."""
    return count / (np.count_nonzero(mass) or 1) / np.where(mass > 0, mass, np.inf)


def _whole(chunk: Chunk) -> list[tuple[int, Sample]]:
    weights = chunk.weights if len(chunk.weights) else None
    return [(chunk.first, Sample(chunk.X, weights, chunk.hints))]


def _pick(chunk: Chunk, chances: _Chances, seed: int) -> list[tuple[int, Sample]]:
    labels = nearest(chunk.X, chances.centres)
    rates = own_distances(chunk.X, chances.centres, labels) * chances.by_cost
    rates += chances.by_cluster[labels]
    if chances.by_hint is not None:
        rates += chances.by_hint[chunk.hints]
    weights = chunk.weights if len(chunk.weights) else np.broadcast_to(1.0, len(rates))
    rates = np.minimum(rates * weights, 1)
    kept = np.flatnonzero(np.random.default_rng([seed, chunk.first]).random(len(rates)) < rates)
    hints = None if chunk.hints is None else chunk.hints[kept]
    return [(chunk.first, Sample(chunk.X[kept], weights[kept] / rates[kept], hints))]


def _joined(parts: list[tuple[int, Sample]]) -> Sample:
    columns = zip(*(part for _, part in sorted(parts, key=lambda part: part[0])), strict=True)
    X, weights, hints = (None if c[0] is None else np.concatenate(c) for c in columns)
    return Sample(as_rows(X, check=False), weights, hints)
