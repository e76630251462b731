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
