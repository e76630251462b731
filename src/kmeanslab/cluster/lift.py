"""From a clustering made after a reduction back to the data's own space."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from ..arrays import as_weights
from .assign import assign, label_means
from .cosine import directions, to_sphere, without_zero_rows
from .lloyd import fill_empty
from .result import Clustering
from .rows import AnyRows, as_other_rows
from .sizes import Limits, SizedLloyd


def lift(X: AnyRows, reduced: Clustering, weights: ndarray | None = None) -> Clustering:
    """Each centre becomes the mean of its rows in X, and the rows are assigned again there.

    The clustering's metric and its limits on size hold there too. Labels that weigh their rows'
    hints are kept, since the nearest centre would undo them.
    """
    X = X if isinstance(X, ndarray) else as_other_rows(X)
    weights, on_sphere = as_weights(weights, len(X)), reduced.metric == "cosine"
    if on_sphere:
        X, is_zero = to_sphere(X)
        weights = without_zero_rows(weights, is_zero)
    centres, mass = label_means(X, reduced.labels, len(reduced.centres), weights)
    if len(empty := np.flatnonzero(mass == 0)):
        centres[empty] = centres[mass.argmax()]
        labels = np.maximum(reduced.labels, 0)  # a user's estimator may call a row noise, -1
        fill_empty(X, weights, centres, labels, empty)
    centres = directions(centres) if on_sphere else centres
    if reduced.limits is None:
        labels, cost = assign(X, centres, weights)
        if on_sphere:
            labels[is_zero] = 0
    else:
        within = SizedLloyd(X, centres, weights, on_sphere, Limits(*reduced.limits)).result()
        labels, cost = within.labels, within.cost
    cost /= 1 + on_sphere
    labels = reduced.labels if reduced.follows_hints else labels
    seconds = reduced.history[-1:, 0]  # costs from the reduced space would not be comparable
    history = np.column_stack([seconds, np.full(len(seconds), cost)])
    return replace(reduced, centres=centres, labels=labels, cost=cost, history=history)
