"""The memory that a fit allocates, and how it and an iteration's time grow with the rows."""

import tracemalloc
from functools import partial

from kmeanslab import KMeans

from . import shapes
from .timing import best_time, header, row

CASES = [(2_000_000, 2, 100), (1_000_000, 32, 100), (200_000, 128, 2000), (60_000, 1024, 50)]
ITERATIONS = 10


def peak_megabytes(call):
    """NumPy and Numba both report their allocations to tracemalloc."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _measure(X, k):
    model = KMeans(k, init=shapes.random_start(X, k), split_merge=False, max_iter=ITERATIONS).fit(X)
    seconds = best_time(partial(model.fit, X))[0] / model.n_iter_
    return seconds, peak_megabytes(partial(model.fit, X))


def main():
    columns = "input", "a default fit allocates", "limit", "time an iteration", "memory"
    header("Memory, and growth from a tenth of the rows", "rows × columns, k", *columns)
    for n, d, k in CASES:
        X = shapes.blobs(n, d, k, spread=3)
        (seconds, memory), (tenth_seconds, tenth_memory) = _measure(X, k), _measure(X[: n // 10], k)
        default = peak_megabytes(partial(KMeans(k, max_iter=ITERATIONS, random_state=0).fit, X))
        sizes = X.nbytes / 1e6, default, max(X.nbytes, 64 * n) / 1e6 + 200
        growth = f"{seconds / tenth_seconds:.1f}×", f"{memory / tenth_memory:.1f}×"
        row(f"{n:,} × {d:,}, {k:,}", *(f"{size:.0f} MB" for size in sizes), *growth)
