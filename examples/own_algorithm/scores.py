"""A metric of your own: any function of the rows, their labels and their true classes."""

import numpy as np


def purity(X, labels, truth):
    """The share of rows that are of their cluster's commonest class."""
    return sum(np.bincount(truth[labels == label]).max() for label in set(labels)) / len(X)
