"""Threads, memory and time for a job, from the size of its data. Generous: a cluster kills."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

_BASE_MB = 800
_BASE_MINUTES = 10
_VALUES_PER_THREAD = 50_000_000
_MOST_THREADS = 16
_OPERATIONS_PER_MINUTE = 1e11
_SMALL_MINUTES = 2


class Shape(NamedTuple):
    rows: int
    columns: int
    #: False where it is a guess from a file's size.
    exact: bool = True


class Needs(NamedTuple):
    threads: int = 1
    mem_mb: int = _BASE_MB
    minutes: int = _BASE_MINUTES

    @property
    def is_small(self) -> bool:
        """Whether a cluster would spend about as long on starting the job as on the job."""
        return self.threads == 1 and self.minutes <= _BASE_MINUTES + _SMALL_MINUTES


def needs_for(shape: Shape, passes: float, copies: float = 1) -> Needs:
    """For work that goes over the data `passes` times, and holds `copies` of it as float64."""
    values = shape.rows * shape.columns
    threads = min(max(values // _VALUES_PER_THREAD, 1), _MOST_THREADS)
    return Needs(
        threads,
        _BASE_MB + math.ceil((8 * copies * values + 100 * shape.rows) / 1e6),
        _BASE_MINUTES + math.ceil(values * passes / _OPERATIONS_PER_MINUTE / threads),
    )


def growing(first: int) -> Callable[[Any, int], int]:
    """A rule's resource that doubles with each retry."""
    return lambda wildcards, attempt: first * 2 ** (attempt - 1)
