"""Sharing a kernel's blocks of rows among threads.

A shared kernel takes a ticket counter as its last argument, and claims block after block from it.
Each block writes only its own outputs, and block edges don't depend on the thread count, so results
don't either. The threads are Python's: unlike Numba's own, they are safe after a fork and from
several callers at once.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from .jit import intrinsic
from .simd import _address

# Work is estimated in nanoseconds on one core. Below this, waking a thread costs what it saves.
WORTH_SHARING = 200_000

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def _default_count() -> int:
    for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):
        if (value := os.environ.get(variable, "")).isdigit():
            return max(1, int(value))
    from joblib import cpu_count  # slow to import, and only work that is worth sharing gets here

    return int(cpu_count())  # heeds the affinity mask and a container's quota


@cache
def _native_pools() -> list[tuple[Any, str | None]]:
    """The BLAS and OpenMP libraries, each with the size that the environment asks of it."""
    from threadpoolctl import ThreadpoolController

    shared = os.environ.get("OMP_NUM_THREADS")
    return [
        (pool, os.environ.get(f"{pool.internal_api.upper()}_NUM_THREADS", shared))
        for pool in ThreadpoolController().lib_controllers
    ]


def thread_count() -> int:
    count = _limit.get() or _default_count()
    if count > 1 and not _limit.get():
        # `threadpool_limits` shows only in the pools that it shrinks. A variable such as
        # OPENBLAS_NUM_THREADS shrinks one too, but is not meant for us.
        for pool, asked in _native_pools():
            if (size := pool.num_threads) and str(size) != asked:
                count = min(count, size)
    return count


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Run the calling thread's fits on `count` threads."""
    token = _limit.set(max(1, count))
    try:
        yield
    finally:
        _limit.reset(token)


class FreeCores:
    """The cores that this process may use, less those that other work has lately kept from it."""

    MEMORY = 0.5  # seconds, after which all cores get another try
    LEAST_LOSS = 0.016 if sys.platform == "win32" else 0.001  # there, a tick of the CPU clock

    def __init__(self) -> None:
        self.seen, self.until = 1, 0.0

    def count(self) -> int:
        return self.seen if time.perf_counter() < self.until else os.process_cpu_count() or 1

    def note(self, threads: int, elapsed: float, running: float) -> None:
        """One of so many threads, none of which slept, had a core for `running` seconds."""
        if elapsed - running > max(self.LEAST_LOSS, elapsed / 4):
            self.seen = max(int(threads * running / elapsed), 1)
            self.until = time.perf_counter() + self.MEMORY


free_cores = FreeCores()


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    # Keyed on the process, since a forked child inherits a pool but not its threads.
    return ThreadPoolExecutor(size, thread_name_prefix="kmeanslab")


def start_helpers(
    threads: int, most: float, function: Callable[..., Any], *args: Any
) -> list[Future[Any]]:
    """Start `function` on up to `most` threads. The caller is one of the `threads` allowed."""
    pool = _pool(os.getpid(), threads - 1)
    count = min(min(threads, free_cores.count()) - 1, int(most))
    return [pool.submit(function, *args) for _ in range(count)]


def share(work: float, function: Callable[..., Any], *args: Any) -> None:
    """Call `function(*args, tickets)` on as many threads as the work deserves."""
    tickets = np.zeros(1, np.int64)
    if work < WORTH_SHARING or (threads := thread_count()) == 1:
        function(*args, tickets)
        return
    helpers = start_helpers(threads, work // WORTH_SHARING, function, *args, tickets)
    function(*args, tickets)
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def share_each(work: float, function: Callable[[Any], None], items: list[Any]) -> None:
    """Call a function that mostly runs outside the GIL on each item."""
    remaining = iter(items)

    def drain(tickets: np.ndarray) -> None:
        for item in remaining:
            function(item)

    share(work, drain)


class _Claims(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("Claims", types.int64)


@register_model(_Claims)
class _ClaimsModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Claims) -> None:
        fields = [("counter", types.CPointer(types.int64)), ("count", types.int64)]
        super().__init__(manager, kind, fields)


@intrinsic
def claimed(typing: Any, tickets: Any, count: Any) -> Any:
    """Iterate over those numbers below `count` that no other thread takes first."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counter = _address(context, builder, tickets, args[0], cgutils.intp_t(0))
        return cgutils.make_anonymous_struct(builder, [counter, args[1]])

    return _Claims()(tickets, types.int64), generate


@lower_builtin("iternext", _Claims)
@iternext_impl(RefType.UNTRACKED)
def _claim_next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    counter, count = cgutils.unpack_tuple(builder, args[0], 2)
    ticket = builder.atomic_rmw("add", counter, count.type(1), "seq_cst")
    result.set_valid(builder.icmp_signed("<", ticket, count))
    result.yield_(ticket)
