"""One fit on a Dask cluster of two processes, against the fit in memory and dask-ml.

The clock is the wall's. The contestants take turns, and each has its best time.
"""

import logging
import time
from functools import partial
from unittest import mock

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

from kmeanslab import KMeans
from kmeanslab.distributed.lloyd import DistributedLloyd
from kmeanslab.distributed.loading import load
from kmeanslab.kernels.threads import use_threads

from .timing import chosen, duration, header, row

WORKERS, ITERATIONS = 2, 20


def groups(n, d, k, chunk=250_000, spread=1.0):
    """Overlapping groups in float32, held by the workers."""
    centres = np.random.default_rng(0).standard_normal((k, d), np.float32) * np.float32(spread)

    def draw(block_id=None):
        rng = np.random.default_rng(1 + block_id[0])
        return rng.standard_normal((chunk, d), np.float32) + centres[rng.integers(k, size=chunk)]

    X = da.map_blocks(draw, chunks=((chunk,) * (n // chunk), d), dtype=np.float32).persist()
    wait(X)
    return X


def in_turns(calls, turns):
    """Each call's best time, and its last result."""
    times, results = [np.inf] * len(calls), [None] * len(calls)
    for _ in range(turns):
        for place, call in enumerate(calls):
            began = time.perf_counter()
            results[place] = call()
            times[place] = min(times[place], time.perf_counter() - began)
    return times, results


def fit_here(model, X):
    with use_threads(WORKERS):  # a `LocalCluster` sets OMP_NUM_THREADS=1 in this process too
        return model.fit(X)


def lloyd(n, turns, with_peer):
    X = groups(n, 32, 50)
    local = X.compute()
    make = partial(KMeans, 50, init=local[:50], max_iter=ITERATIONS)
    calls = [lambda: make().fit(X), lambda: fit_here(make(), local)]
    (ours, here), (model, expected) = in_turns(calls, turns)
    assert model.n_iter_ == ITERATIONS
    differing, peer = np.count_nonzero(model.labels_.compute() != expected.labels_), "not run"
    if with_peer:
        import dask_ml.cluster

        theirs = partial(dask_ml.cluster.KMeans, 50, init=local[:50], tol=0)
        theirs(max_iter=1).fit(X.blocks[:WORKERS])  # it compiles too
        [seconds], [found] = in_turns([lambda: theirs(max_iter=ITERATIONS).fit(X)], 2)
        assert found.n_iter_ == ITERATIONS
        peer = f"{duration(seconds)}, **{seconds / ours:.1f}×** ours"
    row(f"{n:,}", duration(ours), f"{duration(here)}, ours is {ours / here:.2f}×", peer, differing)


def speed():
    title = f"{ITERATIONS} iterations of Lloyd, 32 columns, k = 50, {WORKERS} workers"
    header(title, "rows", "on the workers", "in memory", "dask-ml", "labels that differ")
    lloyd(2_000_000, 3, with_peer=True)
    lloyd(20_000_000, 1, with_peer=False)


def default():
    header("The default fit", "rows × columns, k", "on the workers", "in memory", "extra cost")
    for n, d, k in (1_000_000, 32, 50), (500_000, 8, 100):
        X = groups(n, d, k, spread=2)
        local, make = X.compute(), partial(KMeans, k, random_state=0)
        calls = [partial(make().fit, X), partial(fit_here, make(), local)]
        times, (model, expected) = in_turns(calls, 1)
        extra = model.inertia_ / expected.inertia_ - 1
        row(f"{n:,} × {d}, {k}", *map(duration, times), f"{extra:+.3%}")


def cpu_seconds(call, turns):
    """The least processor time here, where the scheduler runs too, and on the workers together."""

    def now():
        return np.array(
            [time.process_time(), sum(Client.current().run(time.process_time).values())]
        )

    def spent(call):
        began = now()
        call()
        return now() - began

    return np.min([spent(call) for _ in range(turns)], axis=0)


def parts():
    """A fit's parts, and from them a billion rows on 100 workers with 8 cores each."""
    X, count = groups(500_000, 128, 100, chunk=125_000), 200
    with load(X) as rows:
        start = X[:100].compute()
        state = DistributedLloyd(rows, start)
        first = cpu_seconds(partial(DistributedLloyd, rows, start), 2)[1] / len(X)
        later = cpu_seconds(partial(state.run, ITERATIONS), 1)[1] / state.n_iter / len(X)

    def idle_round(chunks):
        """With one row in a chunk, all that is left is the cost of the round itself."""
        with load(groups(chunks, 128, 100, chunk=1)) as rows:
            move = partial(DistributedLloyd(rows, start).move_to, start)
            return cpu_seconds(move, 3), in_turns([move], 30 if chunks == WORKERS else 0)[0][0]

    (few, trip), (many, _) = idle_round(WORKERS), idle_round(WORKERS + count)
    with mock.patch("kmeanslab.distributed.rows._TASK_SHARE", 1e-12):  # a task for each chunk
        task = (idle_round(WORKERS + count)[0] - many)[0] / count
    listing, totals = (many - few) / count

    title = (
        "An iteration on a billion rows × 128, k = 100, in 2,000 chunks on 100 workers × 8 cores"
    )
    header(title, "part", "measured", "how many in turn", "time")
    for part, seconds, times in [
        ("a row on one core, in the first pass", first, 10**9 // 800),
        (f"the same, as the mean of the next {state.n_iter} iterations", later, 10**9 // 800),
        ("a chunk's totals, on its worker", totals, 20),
        ("a chunk, on the caller and the scheduler", listing, 2000),
        ("a task, on the caller and the scheduler", task, 100),
        ("a round trip, and two more to combine the answers", trip, 3),
    ]:
        measured = f"{seconds * 1e9:.0f} ns" if seconds < 1e-5 else duration(seconds)
        row(part, measured, f"{times:,}", duration(seconds * times))


def main():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=WORKERS, threads_per_worker=1, **settings) as c, Client(c):
        for name in chosen(("speed", "default", "parts")):
            globals()[name]()
