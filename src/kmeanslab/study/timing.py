"""The time that a computation takes, without the loading or compiling of its kernels."""

import time
from collections.abc import Callable
from typing import TypeVar

from numba.core.event import install_timer

_NEGLIGIBLE_SHARE = 0.02
Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    """Do repeatable `work`, and again if Numba took a noticeable part of the first go."""
    loading: list[float] = []
    with install_timer("numba:compiler_lock", loading.append):
        result, times = _clocked(work)
    is_inflated = sum(loading) > _NEGLIGIBLE_SHARE * times["seconds"]
    return _clocked(work) if is_inflated else (result, times)


def _clocked(work: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
