"""Compiling the kernels ahead of a fan-out, so that each job only loads them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..arrays import as_rows
from .registry import ALGORITHMS, fit


def compile_kernels(dtypes: Iterable[Any], algorithms: Iterable[str] = ALGORITHMS) -> None:
    """Run the algorithms on a little data of each type."""
    rng, names = np.random.default_rng(0), list(algorithms)
    values, hints = rng.integers(0, 200, (90, 12)), rng.integers(0, 3, 90)
    for dtype in dtypes:
        X = as_rows(values.astype(dtype))
        for name in names:
            fit(name, X, 3, hints=hints)
