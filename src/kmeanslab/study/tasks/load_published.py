"""The papers' data sets, each through its own parser."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from kmeanslab.io import published as parsers
from kmeanslab.io.dataset import Dataset
from kmeanslab.io.missing import fill_missing

_PARSERS: dict[str, Callable[..., Dataset]] = {
    "seeds": parsers.read_seeds,
    "phy": parsers.read_phy_subset,
    "phy_official": parsers.read_phy_official,
    "cifar10": parsers.read_cifar10,
    "cifar10_train": partial(parsers.read_cifar10, split="train"),
    "franti": parsers.read_franti,
}


def published(*files: Path, format: str, missing: str) -> Dataset:
    dataset = _PARSERS[format](*files)
    if missing != "error":
        holed = parsers.phy_missing_to_nan(dataset.X)
        dataset.X = fill_missing(holed, missing)
        dataset.notes.append(f"Missing values set to the {missing}: {np.isnan(holed).sum():,}.")
    return dataset
