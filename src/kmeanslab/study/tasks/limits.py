"""Refusing, before it starts, a fit that would run out of memory."""

from typing import Any

from kmeanslab.io.memory import FIT_BYTES_A_ROW, require_memory

_COPIES_OF_CENTRES = 4


def check_memory(X: Any, k: int, dataset: str) -> None:
    require_memory(
        FIT_BYTES_A_ROW * len(X) + _COPIES_OF_CENTRES * 8 * k * X.shape[1],
        f"Clustering {dataset} at k = {k}",
        "Set `sample` on the data set, or give the job more memory.",
    )
