"""Timing calls, and printing tables."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

# On a busy machine, hold all sides to one thread and count CPU time: OMP_NUM_THREADS=1 does both.
IS_ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"
clock = time.process_time if IS_ONE_THREAD else time.perf_counter


def best_time(call: Callable[[], Any], budget: float = 0.3) -> tuple[float, Any]:
    """The least time of as many calls as fit in the budget, and a call's result."""
    time.sleep(0.1)  # the last contestant's threads spin for a while
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        began = clock()
        result = call()
        times.append(clock() - began)
    return min(times), result


def cost(X: np.ndarray, centres: np.ndarray) -> float:
    """The cost in float64, with none of our code."""
    centres, total = np.asarray(centres, np.float64), 0.0
    origin = centres.mean(axis=0)
    centres = centres - origin
    for start in range(0, len(X), 2000):
        rows = X[start : start + 2000] - origin
        labels = ((centres**2).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)
        total += ((rows - centres[labels]) ** 2).sum()
    return total


def header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def chosen(default: Iterable[str]) -> list[str]:
    """The shapes named on the command line, or else the default ones."""
    return sys.argv[1:] or list(default)
