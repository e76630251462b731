"""The time that a computation takes, without the loading or compiling of its kernels."""

import time
from collections.abc import Callable
from typing import TypeVar

from numba.core.event import install_timer

_NEGLIGIBLE_SHARE = 0.02
Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Do repeatable `work`, and again if Numba took a noticeable part of the first go."""
    loading: list[float] = []
    with install_timer("numba:compiler_lock", loading.append):
        result, seconds = _clocked(work)
    return _clocked(work) if sum(loading) > _NEGLIGIBLE_SHARE * seconds else (result, seconds)


def _clocked(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start
