"""Refusing, before it starts, a fit that can't succeed."""

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.io.memory import FIT_BYTES_A_ROW, require_memory

_COPIES_OF_CENTRES = 4


def check_feasible(X: np.ndarray, k: int, dataset: str) -> None:
    if k > len(X):
        raise InputError(f"k: {dataset} has {len(X)} rows, so it accepts 1 to {len(X)}, not {k}.")
    require_memory(
        FIT_BYTES_A_ROW * len(X) + _COPIES_OF_CENTRES * 8 * k * X.shape[1],
        f"Clustering {dataset} at k = {k}",
        "Set `sample` on the data set, or give the job more memory.",
    )
