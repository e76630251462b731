"""A short rule that picks out each segment, in the file's own units."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np
from numpy import ndarray

from kmeanslab.io.dataset import Feature
from kmeanslab.reduce.taming import sample_rows
from kmeanslab.segment.wording import title_of, value_of

MOST_CONDITIONS = 3
_LEAST_GAIN = 0.02  # in F1, for which a rule may grow by a condition
_LEARNING_ROWS = 3000
_THRESHOLDS = 31
_LEVELS = 8
_TESTS = {"≤": np.less_equal, ">": np.greater, "is": np.equal, "is not": np.not_equal}

type Condition = tuple[int, str, float]  # a column, a key of _TESTS, and a value


@dataclass(frozen=True)
class Rule:
    text: str
    covers: float  # the share of the segment's rows that meet it
    is_right: float  # the share of the rows that meet it which are in the segment


def find_rules(
    columns: ndarray, features: list[Feature], labels: ndarray, weights: ndarray, wanted: list[int]
) -> dict[int, Rule]:
    """For each wanted segment, the conditions that a greedy search for the best F1 finds.

    `columns` has a row for each feature. Rules are learnt on a sample, and scored on all rows.
    """
    rows = sample_rows(len(labels), _LEARNING_ROWS)
    sample, mass = columns[:, rows], weights[rows] / weights.max()
    if not (conditions := list(_conditions(sample, features))):
        return {}
    holds = np.array([_TESTS[test](sample[i], value) for i, test, value in conditions], np.float32)
    rules = {}
    for segment in wanted:
        inside, left, best = labels[rows] == segment, mass.astype(np.float32), 0.0
        chosen: list[Condition] = []
        while len(chosen) < MOST_CONDITIONS and mass[inside].any():
            # Not a matrix product, whose threads take longer to start than these sums do.
            hits, met = (np.einsum("ij,j->i", holds, part) for part in (left * inside, left))
            scores = 2 * hits / (met + mass[inside].sum())
            if scores[at := int(scores.round(5).argmax())] < best + _LEAST_GAIN:
                break
            chosen.append(conditions[at])
            left, best = left * holds[at], scores[at]
        if chosen:
            meets = np.all([_TESTS[test](columns[i], value) for i, test, value in chosen], axis=0)
            member = labels == segment
            both = weights[meets & member].sum()
            shares = both / weights[member].sum(), both / weights[meets].sum()
            rules[segment] = Rule(_in_words(chosen, features), *map(float, shares))
    return rules


def _conditions(sample: ndarray, features: list[Feature]) -> Iterator[Condition]:
    for i, (values, feature) in enumerate(zip(sample, features, strict=True)):
        if feature.kind == "category":
            levels = range(min(len(feature.levels), _LEVELS))
            yield from ((i, test, level) for test in ("is", "is not") for level in levels)
        elif feature.kind == "yes_no" or set(np.unique(values)) == {0, 1}:
            yield from ((i, "is", value) for value in (0, 1))
        else:
            cuts = np.quantile(values, np.linspace(0, 1, _THRESHOLDS + 2)[1:-1], method="lower")
            for cut in sorted({_as_shown(feature, cut, values) for cut in np.unique(cuts)}):
                if values.min() <= cut < values.max():
                    yield from ((i, test, cut) for test in ("≤", ">"))


def _as_shown(feature: Feature, cut: float, values: ndarray) -> float:
    """A round threshold near this one. The rule is scored with the number that the reader sees."""
    if feature.kind == "date":
        return floor(cut) + 1 - 1e-9  # the end of that day
    above = values[values > cut]
    room = above.min() - cut if len(above) else 0
    if not cut:
        return 0.0
    step = 10.0 ** (floor(log10(abs(cut))) - (2 if abs(cut) < 10 * values.std() else 3))
    raised = np.ceil(cut / step - 1e-9) * step  # so that the value at the cut stays below
    return float(f"{raised if raised - cut < room else round(cut / step) * step:.4g}")


def _in_words(conditions: list[Condition], features: list[Feature]) -> str:
    parts = []
    for i, test, value in sorted(conditions, key=lambda c: [c[0] for c in conditions].index(c[0])):
        if features[i].kind == "date":
            test = "is on or before" if test == "≤" else "is after"
        parts.append(f"{title_of(features[i])} {test} {value_of(features[i], value)}")
    return " and ".join(parts)
