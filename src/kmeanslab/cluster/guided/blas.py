"""Holding BLAS to one thread, since the order of its sums depends on the thread count."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

from ...kernels.threads import thread_count, use_threads


class _Holders:
    """The limit is the whole process's, so the first caller in sets it and the last lifts it."""

    def __init__(self) -> None:
        self.lock, self.count = Lock(), 0
        self.limit: Any = None


@cache
def _holders(process: int) -> _Holders:
    return _Holders()  # keyed on the process, since a forked child has none of its parent's callers


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    # Our own threads heed BLAS's limit as a user's wish, so they are counted before it is set.
    holders, threads = _holders(os.getpid()), thread_count()
    with holders.lock:
        if not holders.count:
            holders.limit = _libraries().limit(limits=1)
        holders.count += 1
    try:
        with use_threads(threads):
            yield
    finally:
        with holders.lock:
            holders.count -= 1
            if not holders.count:
                holders.limit.restore_original_limits()
