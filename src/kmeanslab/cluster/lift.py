"""From a clustering made after a reduction back to the data's own space."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from ..arrays import as_weights
from .assign import assign, label_means
from .lloyd import fill_empty
from .result import Clustering


def lift(X: ndarray, reduced: Clustering, weights: ndarray | None = None) -> Clustering:
    """Each centre becomes the mean of its rows in X, and the rows are assigned again there."""
    weights = as_weights(weights, len(X))
    centres, mass = label_means(X, reduced.labels, len(reduced.centres), weights)
    if len(empty := np.flatnonzero(mass == 0)):
        centres[empty] = centres[mass.argmax()]
        labels = np.maximum(reduced.labels, 0)  # a user's estimator may call a row noise, -1
        fill_empty(X, weights, centres, labels, empty)
    labels, cost = assign(X, centres, weights)
    seconds = reduced.history[-1:, 0]  # costs from the reduced space would not be comparable
    history = np.column_stack([seconds, np.full(len(seconds), cost)])
    return replace(reduced, centres=centres, labels=labels, cost=cost, history=history)
