"""Whether new rows still look like those that a model was fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from kmeanslab.io.dataset import Feature
from kmeanslab.reduce.taming import sample_of

NOTABLE = 0.1  # the population stability index from which a shift is usually reported
_BINS = 10


@dataclass
class Histogram:
    edges: ndarray  # a value on an edge belongs to the bin below
    counts: ndarray
    median: float

    def count(self, values: ndarray) -> ndarray:
        return np.bincount(np.searchsorted(self.edges, values), minlength=len(self.counts))


@dataclass(frozen=True)
class Shift:
    name: str
    index: float  # the population stability index
    has_drifted: bool
    before: float = np.nan  # a column's medians
    now: float = np.nan


def histograms(X: ndarray, features: list[Feature]) -> list[Histogram]:
    """Each feature's deciles, or its commonest levels."""
    sample = np.sort(np.ascontiguousarray(sample_of(X).T))
    places = (np.linspace(0, 1, _BINS + 1)[1:-1] * (sample.shape[1] - 1)).astype(int)
    found = []
    for values, feature in zip(sample, features, strict=True):
        edges = np.unique(values[places])
        if feature.kind == "category":
            edges = np.arange(-1.0, min(len(feature.levels) - 1, 2 * _BINS))
        counts = np.diff([0, *np.searchsorted(values, edges, "right"), len(values)])
        found.append(Histogram(edges, counts, float(values[(len(values) - 1) // 2])))
    return found


def shift(name: str, before: ndarray, now: ndarray, medians: tuple[float, ...] = ()) -> Shift:
    """Compare two sets of counts. Few rows must differ by more, as chance alone moves them."""
    old, new = ((counts + 0.5) / (counts + 0.5).sum() for counts in (before, now))
    index = float((new - old) @ np.log(new / old))
    # Without drift, the index over this factor follows χ². The limit is far out in its tail.
    factor, freedom = 1 / before.sum() + 1 / now.sum(), len(before) - 1
    by_chance = factor * (freedom + 6 * (2 * freedom) ** 0.5 + 5)
    return Shift(name, index, bool(index > max(NOTABLE, by_chance)), *medians)


def column_shifts(X: ndarray, features: list[Feature], before: list[Histogram]) -> list[Shift]:
    """One for each feature, in their order."""
    sample = np.sort(np.ascontiguousarray(sample_of(X).T))
    return [
        shift(
            feature.name,
            old.counts,
            old.count(values),
            (old.median, values[(len(values) - 1) // 2]),
        )
        for values, feature, old in zip(sample, features, before, strict=True)
    ]
