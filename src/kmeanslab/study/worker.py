"""A process for users' code, so that a crash or a hang costs one call and not the job."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from typing import Any

import psutil

from kmeanslab.errors import InputError


class WorkerLost(InputError):
    """The process crashed or was stopped. The next call starts another."""


class Worker:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., Any], *arguments: Any, timeout: float | None) -> Any:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, get_context("spawn"))
            self._process = psutil.Process(self._pool.submit(os.getpid).result())
        try:
            return self._pool.submit(function, *arguments).result(timeout)
        except (TimeoutError, BrokenExecutor) as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise WorkerLost(f"It was stopped at its timeout of {timeout:g} s.") from None
            raise WorkerLost("It crashed the interpreter, or was killed for its memory.") from None

    def close(self) -> None:
        if self._pool is not None:
            with suppress(psutil.NoSuchProcess):
                for process in (*self._process.children(recursive=True), self._process):
                    process.kill()
            self._pool.shutdown()
            self._pool = None
