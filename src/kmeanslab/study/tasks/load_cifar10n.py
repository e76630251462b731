"""CIFAR-10's training images as a network's features, with the labels that people gave them."""

from pathlib import Path

import numpy as np

from kmeanslab.io.cifar10n import CLEAN, read_cifar10n
from kmeanslab.io.dataset import Dataset, numbered


def cifar10n(archive: Path, labels: Path, features: Path) -> Dataset:
    X = np.load(features)
    hints = {kind: given[: len(X)] for kind, given in read_cifar10n(labels).items()}
    return Dataset(X, numbered(X.shape[1], "feature "), truth=hints.pop(CLEAN), hints=hints)
