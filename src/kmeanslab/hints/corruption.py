"""Ways to spoil hints, and how wrong hints are. Unknown hints (-1) stay unknown."""

from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import InputError
from ..options import CORRUPTION_MODELS


def corrupt(hints: ndarray, rate: float, model: str, rng: np.random.Generator, X: Any) -> ndarray:
    """A spoilt copy of the hints.

    uniform: each hint, with probability `rate`, is redrawn from all the classes.
    adversarial: in each class, that share of the rows nearest its mean gets another class.
    pair: each hint, with probability `rate`, becomes the next class.
    """
    if model not in CORRUPTION_MODELS:
        raise InputError(
            f"the corruption model must be {' or '.join(CORRUPTION_MODELS)}, not {model!r}"
        )
    if not 0 <= rate <= 1:
        raise InputError(f"a corruption rate must lie from 0 to 1, not {rate!r}")
    hints = np.array(hints, np.int32)
    known = np.flatnonzero(hints >= 0)
    sizes = np.bincount(hints[known])
    classes = np.flatnonzero(sizes)
    if rate == 0 or len(classes) < 2:
        return hints
    if model != "adversarial":
        rows = known[rng.random(len(known)) < rate]
        following = np.roll(classes, -1)[np.searchsorted(classes, hints[rows])]
        hints[rows] = following if model == "pair" else rng.choice(classes, len(rows))
        return hints
    from ..cluster.assign import label_means, own_distances

    means = label_means(X, hints, len(sizes))[0]
    order = known[np.lexsort((own_distances(X, means, np.maximum(hints, 0))[known], hints[known]))]
    rank = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[hints[order]]
    rows = order[rank < np.floor(rate * sizes + 1e-9)[hints[order]]]
    steps = rng.integers(1, len(classes), len(rows))
    hints[rows] = classes[(np.searchsorted(classes, hints[rows]) + steps) % len(classes)]
    return hints


def error_rate(hints: ndarray, reference: ndarray) -> float:
    """The theorems' α: the least with |P ∩ P*| ≥ (1 − α) max(|P|, |P*|) for every class."""
    size = int(max(hints.max(), reference.max())) + 1
    hinted, true, shared = (
        np.bincount(labels[labels >= 0], minlength=size)
        for labels in (hints, reference, hints[hints == reference])
    )
    larger = np.maximum(hinted, true)
    return float(1 - (shared[larger > 0] / larger[larger > 0]).min(initial=1.0))
