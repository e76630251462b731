"""The tables that come with scikit-learn."""

import numpy as np
from sklearn import datasets

from kmeanslab.io.dataset import Dataset


def table(name: str) -> Dataset:
    shipped = getattr(datasets, f"load_{name}")()
    truth = np.asarray(shipped.target_names)[shipped.target]
    return Dataset(shipped.data, list(map(str, shipped.feature_names)), truth=truth)
