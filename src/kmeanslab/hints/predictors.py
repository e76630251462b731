"""Predictors that need no training."""

import numpy as np

from kmeanslab.cluster.assign import nearest
from kmeanslab.errors import InputError


def nearest_neighbour(X: np.ndarray, reference: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of `X`, the label of the nearest row of `reference`; the first on a tie."""
    if X.shape[1] != reference.shape[1]:
        raise InputError(
            f"The data has {X.shape[1]} columns, but its predictor's reference has "
            f"{reference.shape[1]}."
        )
    return labels[nearest(X, np.asarray(reference, np.float64))]


def label_some(
    truth: np.ndarray, labelled: float, rng: np.random.Generator, names: list[str]
) -> np.ndarray:
    """The truth for a random share, or count, of each class's rows, and -1 for the others."""
    hints = np.full(len(truth), -1, np.int32)
    for code, name in enumerate(names):
        rows = np.flatnonzero(truth == code)
        count = int(labelled) if labelled >= 1 else max(1, round(labelled * len(rows)))
        if count > len(rows):
            raise InputError(
                f"predictor.labelled asks for {count} rows of each class, but the class {name!r} "
                f"has {len(rows)}. Ask for fewer, or for a share such as 0.1."
            )
        hints[rng.choice(rows, count, replace=False)] = code
    return hints
