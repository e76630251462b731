"""Threads that stay inside a compiled loop, and share each of its rounds.

An iteration may take less time than waking a thread. So the caller leads the loop, and the helpers
wait beside it. They signal through the array `sync`, whose first entry is the ticket counter of
`threads.claimed`. The leader waits only for helpers that have joined the round, so one that comes
late or never costs nothing. A leader that has had to share its core starts fewer helpers next time.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy import ndarray

from .jit import inlined, intrinsic
from .simd import _address
from .threads import free_cores, start_helpers, thread_count

# Work is in nanoseconds on one core, as in `threads`.
_WORTH_A_HELPER = 40_000  # of a round
_TRIAL = 250_000  # a loop of small rounds first runs alone for this much, as most end by then
_TIME_SLICE = 20_000_000  # after this much a loop pauses, so that Python can hear of Ctrl-C
_PATIENCE = 300_000  # looks at `sync`, about 0.1 ms, before the leader gives up its core
HELPING = 0
_TICKET, _BUSY, _IS_OVER = range(3)
_CLOSED = 1 << 40
_NEW_SYNC = np.array([_CLOSED, 0, 0])
_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"


def lead(work: float, is_resumed: bool, loop: Callable[..., Any], *args: Any) -> Any:
    """Return `loop(*args, sync, time_slice)`, whose largest round takes that much `work`.

    Helpers run the same function with a time slice of `HELPING`.
    """
    sync = _NEW_SYNC.copy()
    if work < _WORTH_A_HELPER or (threads := thread_count()) == 1:
        return loop(*args, sync, _TIME_SLICE)
    if work < _TRIAL and not is_resumed:
        return loop(*args, sync, _TRIAL)

    def assist() -> None:
        try:
            loop(*args, sync, HELPING)
        except BaseException:
            sync[_BUSY] = -_CLOSED  # or the leader would wait for ever
            raise

    began, ran = time.perf_counter(), time.thread_time()
    helpers = start_helpers(threads, work // _WORTH_A_HELPER, assist)
    try:
        return loop(*args, sync, _TIME_SLICE)
    finally:
        sync[_IS_OVER] = 1
        free_cores.note(len(helpers) + 1, time.perf_counter() - began, time.thread_time() - ran)
        # Helpers touch nothing from here on, but they keep large arrays alive until they leave.
        for helper in helpers:
            if not helper.cancel() and (work > _TIME_SLICE or sync[_BUSY] < 0):
                helper.result()


@intrinsic
def _read(typing: Any, sync: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_address(context, builder, sync, *args[:2]), "seq_cst", 8)

    return types.int64(sync, types.intp), generate


@intrinsic
def _write(typing: Any, sync: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[2], _address(context, builder, sync, *args[:2]), "seq_cst", 8)

    return types.void(sync, types.intp, types.int64), generate


@intrinsic
def _add(typing: Any, sync: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.atomic_rmw("add", _address(context, builder, sync, *args[:2]), args[2], "seq_cst")

    return types.void(sync, types.intp, types.int64), generate


@intrinsic
def _yield_core(typing: Any) -> Any:
    """Let any other thread that wants this core have it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, _YIELD), [])

    return types.void(), generate


@inlined
def open_round(sync: ndarray) -> None:
    _write(sync, _TICKET, 0)


@inlined
def close_round(sync: ndarray) -> None:
    """Once the leader has found no ticket left, wait for the blocks that others are still on."""
    looks = 0
    while _read(sync, _BUSY) > 0:
        looks += 1
        if looks > _PATIENCE:  # a busy process would keep the core for milliseconds
            _yield_core()


@inlined
def join_round(sync: ndarray, blocks: int) -> bool:
    """Wait for a round that has tickets left, or return False once the loop is over."""
    while not _read(sync, _IS_OVER):
        if _read(sync, _TICKET) < blocks:
            _add(sync, _BUSY, 1)
            return True
        _yield_core()
    return False


@inlined
def leave_round(sync: ndarray) -> None:
    _add(sync, _BUSY, -1)
