"""Rows that stay on the workers, and the one way to work on them: a reduction over their chunks."""

import operator
from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce
from itertools import batched
from threading import get_ident
from typing import Any, NamedTuple
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.task_spec import List, Task, TaskRef
from distributed import Client, Future, get_worker
from numpy import ndarray

from ..arrays import UNWEIGHTED, frozen
from ..kernels.threads import WORTH_SHARING, share_each, thread_count, use_threads
from .client import wait_until_ready
from .sums import Sum

# Dask holds all of a task's chunks in memory at once, and by default spills above 60% of the limit.
_FITS = 0.5  # a worker with more than this share of its limit in chunks is taken to spill
_TASK_SHARE = 0.25  # of the limit: the most for one task, or for all that run together if it spills
_FAN_IN = 8  # more results than this are first combined on the workers


class Cache:
    """What tasks keep on a worker between rounds. If Dask moves or spills it, it is emptied."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entries: dict[int, Any] = {}

    def __sizeof__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.size,)


class Chunk(NamedTuple):
    first: int  # the number of its first row
    X: ndarray
    weights: ndarray  # as from `arrays.as_weights`
    hints: Any  # int32 codes, or None
    cache: Cache


class _Group(NamedTuple):
    """The chunks that one task takes. They lie on one worker."""

    chunks: list[int]
    worker: str
    threads: int
    cache: Any


class DistributedRows:
    """Checked rows, from `loading.load`. With no client, the chunks lie in this process."""

    def __init__(self, client: Client | None, X: Any, on_sphere: bool) -> None:
        self.client, self.array, self.on_sphere = client, X, on_sphere
        self.shape: tuple[int, int] = X.shape
        self.sizes: tuple[int, ...] = X.chunks[0]
        self.weights: da.Array | None = None
        self.hints: da.Array | None = None
        self._firsts = np.cumsum((0, *self.sizes)).tolist()
        self._filled = [i for i, size in enumerate(self.sizes) if size]
        self._groups: list[_Group] = []
        self._answers: list[Future] = []
        self._cached_bytes = 0

    def __len__(self) -> int:
        return self.shape[0]

    def reserve(self, cached_bytes: int) -> None:
        """Start new caches, and tell Dask to expect so many bytes in them for each row."""
        self.release()
        self._cached_bytes = cached_bytes

    def release(self) -> None:
        if self.client:
            _release([*self._answers, *(group.cache for group in self._groups)])
        self._groups, self._answers = [], []

    def total(self, function: Callable[..., ndarray], *args: Any) -> ndarray:
        """The sum of the arrays `function(chunk, *args)`, with the same bits on any workers."""
        return self.reduce(partial(_as_sum, function), operator.add, *args).value()

    def reduce[T](self, function: Callable[..., T], combine: Callable[[T, T], T], *args: Any) -> T:
        """Combine `function(chunk, *args)` over the chunks, in any order, in one round trip."""
        self._groups = self._groups or self._plan()
        name, tasks = uuid4().hex, []
        for number, group in enumerate(self._groups):
            columns = [
                List(*(self._reference(array, i) for i in group.chunks))
                for array in (self.array, self.weights, self.hints)
            ]
            firsts = [self._firsts[i] for i in group.chunks]
            cache = TaskRef(group.cache.key) if self.client else group.cache
            work = partial(_work, function, combine, args, group.worker, group.threads, firsts)
            tasks.append(Task((f"kmeanslab-{name}", number), work, cache, *columns))
        if self.client is None:
            return tasks[0]()[0]
        graph = {task.key: task for task in tasks}
        while len(tasks) > _FAN_IN:
            tasks = [
                Task((f"combine-{name}", len(graph) + number), partial(_merge, combine), refs)
                for number, batch in enumerate(batched(tasks, _FAN_IN, strict=False))
                for refs in [List(*(task.ref() for task in batch))]
            ]
            graph |= {task.key: task for task in tasks}
        # The last answers go only now: Dask would hold back a graph that follows their release.
        earlier = self._answers
        self._answers = self.client.get(graph, [task.key for task in tasks], sync=False)
        _release(earlier)
        value, as_planned = _merge(combine, self.client.gather(self._answers))
        if not as_planned:  # a worker has died or retired, so chunks have moved
            self.release()
        return value

    def _reference(self, array: da.Array | None, chunk: int) -> Any:
        if array is None:
            return None
        key = (array.name, chunk, 0)[: 1 + array.ndim]
        return TaskRef(key) if self.client else array.dask[key]

    def _plan(self) -> list[_Group]:
        """A task for each worker, or as few as its memory allows, since tasks are dear."""
        if self.client is None:
            return [_Group(self._filled, "", thread_count(), Cache(0))]
        keys = {i: (self.array.name, i, 0) for i in self._filled}
        wait_until_ready(self.client)
        holders = self.client.who_has([self.array.dask[key] for key in keys.values()])
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        held: dict[str, list[int]] = defaultdict(list)
        for i, key in keys.items():
            # A chunk that is being computed again has no holder yet.
            able = [address for address in holders.get(key, ()) if address in workers]
            held[min(able or workers or [""], key=lambda address: len(held[address]))].append(i)
        row_bytes, groups = self.shape[1] * self.array.itemsize + self._cached_bytes, []
        for address, chunks in held.items():
            worker = workers.get(address, {})
            threads, limit = worker.get("nthreads", 1), worker.get("memory_limit") or np.inf
            size = row_bytes * sum(self.sizes[i] for i in chunks)
            most = _TASK_SHARE * limit / (1 if size < _FITS * limit else 2 * threads)
            runs = _runs(chunks, self.sizes, most / row_bytes)
            for run in runs:
                cached = self._cached_bytes * sum(self.sizes[i] for i in run)
                cache = self.client.submit(
                    Cache, cached, workers=address, allow_other_workers=True, pure=False
                )
                groups.append(_Group(run, address, -(-threads // len(runs)), cache))
        return groups


def _release(futures: list[Future]) -> None:
    for future in futures:
        future.release()


def _runs(chunks: list[int], sizes: tuple[int, ...], most_rows: float) -> list[list[int]]:
    runs: list[list[int]] = []
    room = 0.0
    for chunk in chunks:
        if sizes[chunk] > room:
            runs.append([])
            room = most_rows
        runs[-1].append(chunk)
        room -= sizes[chunk]
    return runs


def _as_sum(function: Callable[..., ndarray], chunk: Chunk, *args: Any) -> Sum:
    return Sum.of(function(chunk, *args))


def _merge(combine: Callable[[Any, Any], Any], results: list[tuple[Any, bool]]) -> tuple[Any, bool]:
    values, as_planned = zip(*results, strict=True)
    return reduce(combine, values), all(as_planned)


def _work(
    function: Callable[..., Any],
    combine: Callable[[Any, Any], Any],
    args: tuple[Any, ...],
    worker: str,
    threads: int,
    firsts: list[int],
    cache: Cache,
    *columns: list[Any],
) -> tuple[Any, bool]:
    """One task: its chunks' combined value, and whether it ran where it was meant to."""
    chunks = [
        Chunk(first, frozen(X), UNWEIGHTED if weights is None else frozen(weights), hints, cache)
        for first, X, weights, hints in zip(firsts, *columns, strict=True)
    ]
    values: dict[int, Any] = {}

    def visit(chunk: Chunk) -> None:
        with use_threads(threads // len(chunks)):
            value = function(chunk, *args)
        own = get_ident()
        values[own] = combine(values[own], value) if own in values else value

    with use_threads(threads):
        share_each(WORTH_SHARING * (len(chunks) - 1), visit, chunks)
    return reduce(combine, values.values()), not worker or get_worker().address == worker
