"""The time that a computation takes, without the loading or compiling of its kernels."""

import time
from collections.abc import Callable

from numba.core.event import install_timer

# Numba's timer misses some of what a first call loads, by about as much again as it counts.
_NEGLIGIBLE_SHARE = 0.05


def timed[Result](work: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    """Do repeatable `work`. Numba's share is subtracted; where that is too rough, do it again."""
    spans: list[float] = []
    with install_timer("numba:compiler_lock", spans.append):
        result, times = _clocked(work)
    loading = sum(spans)
    if loading > _NEGLIGIBLE_SHARE * times["seconds"]:
        return _clocked(work)
    return result, {clock: max(seconds - loading, 0) for clock, seconds in times.items()}


def _clocked[Result](work: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
