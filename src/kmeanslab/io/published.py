"""Parsers for the published data sets that data/sources.yaml lists."""

import io
import os
from pathlib import Path

import numpy as np
lazy from scipy.io import loadmat

from kmeanslab.errors import InputError
from kmeanslab.io.archives import read_members
from kmeanslab.io.dataset import Dataset, numbered

type PathLike = str | os.PathLike[str]

SEEDS_FEATURES = [
    "area",
    "perimeter",
    "compactness",
    "kernel length",
    "kernel width",
    "asymmetry",
    "groove length",
]
SEEDS_VARIETIES = ["Kama", "Rosa", "Canadian"]

PHY_FEATURES = 78
#: The code for "missing", by feature number (from 1). Elsewhere these are ordinary values.
PHY_MISSING = dict.fromkeys((20, 21, 22, 44, 45, 46), 999) | dict.fromkeys((29, 55), 9999)

_CIFAR10_SPLITS = {
    "train": [f"data_batch_{number}.bin" for number in range(1, 6)],
    "test": ["test_batch.bin"],
}
_CIFAR10_RECORD = 1 + 3 * 32 * 32


def read_seeds(path: PathLike) -> Dataset:
    table = _numbers(path, Path(path).name, columns=len(SEEDS_FEATURES) + 1)
    varieties = np.array(SEEDS_VARIETIES)[table[:, -1].astype(int) - 1]
    return Dataset(table[:, :-1].copy(), list(SEEDS_FEATURES), truth=varieties)


def read_phy_subset(path: PathLike) -> Dataset:
    """The 10,000 rows of ml-quantum.mat."""
    table = loadmat(path)["A"]
    X = np.ascontiguousarray(table[:, :PHY_FEATURES], dtype=np.float64)
    return Dataset(X, numbered(PHY_FEATURES, "f"), truth=table[:, PHY_FEATURES].astype(int))


def read_phy_official(path: PathLike) -> Dataset:
    """phy_train.dat, or the archive that holds it."""
    path = Path(path)
    source: Path | io.BytesIO = path
    if path.name.endswith((".tar.gz", ".tgz", ".tar")):
        source = io.BytesIO(dict(read_members(path, ["phy_train.dat"]))["phy_train.dat"])
    table = _numbers(source, path.name, columns=2 + PHY_FEATURES)
    ids, classes = table[:, :2].astype(np.int64).T
    return Dataset(table[:, 2:].copy(), numbered(PHY_FEATURES, "f"), ids=ids, truth=classes)


def phy_missing_to_nan(X: np.ndarray) -> np.ndarray:
    """A copy of the physics features with NaN where they hold a code for "missing"."""
    X = np.array(X, dtype=np.float64)
    for feature, code in PHY_MISSING.items():
        column = X[:, feature - 1]
        column[column == code] = np.nan
    return X


def read_cifar10(path: PathLike, split: str = "test") -> Dataset:
    """Images as uint8 rows (the red, green and blue planes), with class numbers as the truth."""
    names = _CIFAR10_SPLITS[split]
    batches = dict(read_members(Path(path), names))
    records = [
        np.frombuffer(batches[name], np.uint8).reshape(-1, _CIFAR10_RECORD) for name in names
    ]
    return Dataset(
        np.concatenate([batch[:, 1:] for batch in records]),
        [f"{plane}{pixel}" for plane in "rgb" for pixel in range(32 * 32)],
        truth=np.concatenate([batch[:, 0] for batch in records]).astype(np.int64),
    )


def read_resnet110(path: PathLike) -> tuple[np.ndarray, np.ndarray]:
    """Each CIFAR-10 test image's true class, and a ResNet-110's ten probabilities for it."""
    table = _numbers(path, Path(path).name, columns=21, delimiter=",")
    return table[:, 0].astype(np.int64), table[:, 11:].copy()


def read_franti(data_path: PathLike, labels_path: PathLike) -> Dataset:
    """A set of Gagolewski's collection, such as Fränti's points in the plane."""
    X = _numbers(data_path, Path(data_path).name, columns=None)
    truth = _numbers(labels_path, Path(labels_path).name, columns=1)[:, 0].astype(np.int64)
    if len(truth) != len(X):
        raise InputError(f"{labels_path} has {len(truth)} labels for {len(X)} points.")
    return Dataset(X, ["x", "y"] if X.shape[1] == 2 else numbered(X.shape[1]), truth=truth)


def _numbers(
    source: PathLike | io.BytesIO, name: str, columns: int | None, delimiter: str | None = None
) -> np.ndarray:
    try:
        table = np.loadtxt(source, delimiter=delimiter, ndmin=2)
    except (ValueError, OSError, EOFError) as error:
        raise InputError(f"Cannot read {name}: {error}") from error
    if columns not in (None, table.shape[1]):
        raise InputError(f"{name} has {table.shape[1]} columns; it should have {columns}.")
    return table
