"""Putting a collection's rows on the workers for as long as a fit lasts, and checking them."""

import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from distributed import Client, Future, futures_of
from numpy import ndarray

from ..arrays import (
    SMALLEST_SCALE,
    as_rows,
    as_weights,
    check_magnitude,
    check_values,
    check_weighted_range,
)
from ..cluster.cosine import to_sphere, without_zero_rows
from ..errors import InputError
from ..io.memory import require_memory
from ..pipeline import is_usable
from ..progress import announce
from .client import current_client, plain_failures, wait_until_ready
from .collections import aligned, as_array, counted, with_sizes
from .rows import Chunk, DistributedRows

# What `_survey` finds out about a chunk.
_ROWS, _IS_READY, _IS_FAULTY, _MAGNITUDE, _ZERO_ROWS = range(5)


@contextmanager
def load(
    X: Any, weights: Any = None, hints: Any = None, metric: str = "euclidean"
) -> Iterator[DistributedRows]:
    """The rows on the workers, at unit length under cosine. `hints` are codes.

    However the block ends, the workers then forget all that was made for it.
    """
    X, client, on_sphere = as_array(X), current_client(), metric == "cosine"
    with plain_failures(), ExitStack() as stack:
        if client is None:
            X = counted(X)
            advice = "Start a dask.distributed.Client, whose workers spill to disk."
            require_memory(2 * X.nbytes + 64 * len(X), "With no Dask cluster, the fit", advice)
        else:
            wait_until_ready(client)
        announce("loading")
        hold = partial(_hold, stack, client)
        X, facts = _checked_rows(X, on_sphere, client, hold)
        rows = DistributedRows(client, X, on_sphere)
        stack.callback(rows.release)
        if weights is not None:
            rows.weights = hold(_beside, X, aligned(weights, rows.sizes, "sample_weight"), float)
            _check_weights(rows)
        if facts[:, _ZERO_ROWS].any():
            rows.weights = hold(_without_zero_rows, X, rows.weights, float)
            if not rows.reduce(_heaviest, max):
                raise InputError("the cosine metric needs a direction, but all rows are 0")
        if hints is not None:
            rows.hints = hold(_beside, X, aligned(hints, rows.sizes, "y"), np.int32)
        yield rows


def _hold(
    stack: ExitStack,
    client: Client | None,
    function: Callable[..., ndarray],
    X: da.Array,
    column: da.Array | None = None,
    dtype: Any = None,
) -> da.Array:
    """Keep a function of X's chunks: new rows, or with `dtype` a value for each row.

    It has a name of its own, so that releasing it takes nothing from the user.
    """
    name = f"kmeanslab-rows-{uuid4().hex}"
    if dtype is None:
        array = X.map_blocks(function, name=name, meta=function(X._meta))
    else:
        inputs = X, "ij", column, None if column is None else "i", dtype, None
        settings = {"concatenate": True, "align_arrays": False, "meta": np.empty(0, dtype)}
        array = da.blockwise(function, "i", *inputs, name=name, **settings)
    array = array.persist()
    for future in futures_of(array) if client else ():
        stack.callback(future.release)
    return array


def _checked_rows(
    X: da.Array, on_sphere: bool, client: Client | None, hold: Callable[..., da.Array]
) -> tuple[da.Array, ndarray]:
    def survey(X: da.Array) -> ndarray:
        chunks = ((1,) * X.numblocks[0], 5)
        return X.map_blocks(_survey, on_sphere, chunks=chunks, meta=np.empty((0, 0))).compute()

    # Chunks that the user keeps on the workers are used where they lie, if the kernels take them.
    is_held = client is not None and isinstance(X.dask.get((X.name, 0, 0)), Future)
    facts = survey(X) if is_held else None
    if facts is None or not facts[:, _IS_READY].all():
        X = hold(partial(_prepare, on_sphere=on_sphere), X)
        facts = survey(X)
    sizes = tuple(facts[:, _ROWS].astype(int).tolist())
    if not any(sizes):
        raise InputError("X has no rows")
    if facts[:, _IS_FAULTY].any():
        chunk = int(facts[:, _IS_FAULTY].argmax())
        block = X.to_delayed()[chunk, 0]
        raise InputError(dask.delayed(_fault)(block, sum(sizes[:chunk])).compute())
    check_magnitude(facts[:, _MAGNITUDE].max(keepdims=True)[None])
    return with_sizes(X, sizes), facts


def _fault(X: ndarray, first_row: int = 0) -> str | None:
    """The message is returned, since a worker would log what it raises as a crash."""
    try:
        check_values(X, "X", first_row)
    except InputError as error:
        return str(error)
    return None


def _prepare(block: ndarray, on_sphere: bool) -> ndarray:
    if not block.shape[0] or not block.shape[1]:
        return _prepare(np.ones((1, 1), block.dtype), on_sphere)[:0].reshape(0, block.shape[1])
    X = as_rows(block, check=False)
    return to_sphere(X)[0] if on_sphere and not _fault(X) else X  # type: ignore[return-value]


def _survey(X: ndarray, on_sphere: bool) -> ndarray:
    facts = np.zeros((1, 5))
    facts[0, [_ROWS, _IS_READY]] = X.shape[0], type(X) is ndarray and is_usable(X)
    if facts[0, _ROWS] and facts[0, _IS_READY]:
        facts[0, _IS_FAULTY] = bool(_fault(X := as_rows(X, check=False)))
        is_tiny = abs(X.item(0)) < SMALLEST_SCALE
        facts[0, _MAGNITUDE] = _largest(X) if is_tiny else abs(X.item(0))
        if on_sphere and not facts[0, _IS_FAULTY]:
            unit, is_zero = to_sphere(X)
            facts[0, [_IS_READY, _ZERO_ROWS]] = unit is X, is_zero.any()
    return facts


def _largest(X: ndarray) -> float:
    return max(float(X.max()), -float(X.min()))


def _beside(X: ndarray, values: ndarray, dtype: Any) -> ndarray:
    """It takes X only so that Dask makes it on the same worker."""
    return np.ascontiguousarray(values, dtype)


def _without_zero_rows(X: ndarray, weights: ndarray | None, dtype: Any) -> ndarray:
    return without_zero_rows(np.ones(len(X)) if weights is None else weights, ~X.any(axis=1))


def _heaviest(chunk: Chunk) -> float:
    return float(chunk.weights.max())


def _extremes(chunk: Chunk) -> list[tuple[int, float, float, float]]:
    """The first unusable weight's row and value, or else any; the largest weight and value."""
    row = int(np.argmin((chunk.weights >= 0) & (chunk.weights < np.inf)))
    return [(chunk.first + row, chunk.weights[row], _heaviest(chunk), _largest(chunk.X))]


def _check_weights(rows: DistributedRows) -> None:
    found = sorted(rows.reduce(_extremes, operator.add))
    for row, weight, *_ in found:
        if not 0 <= weight < np.inf:
            raise InputError(
                f"sample_weight must be finite and not negative: row {row} has {weight}"
            )
    heaviest, largest = np.max(found, axis=0)[2:]
    check_weighted_range(np.array([largest]), as_weights([heaviest], 1))
