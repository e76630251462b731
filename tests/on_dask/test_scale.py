"""Any number of workers, workers that die, and more data than they can hold."""

import os
import signal
import threading
import tracemalloc

import dask.array as da
import numpy as np
import pytest
from clusters import blobs, cluster_of
from numpy.testing import assert_allclose, assert_array_equal

from kmeanslab import KMeans
from kmeanslab.progress import watching

pytestmark = pytest.mark.slow


def made_on_workers(n, d, chunk, k=10, spread=1.0):
    """Groups of rows that the workers draw themselves, and the groups' true centres."""
    centres = np.random.default_rng(0).normal(size=(k, d)) * spread

    def draw(block_id=None):
        rng = np.random.default_rng(block_id[0])
        rows = rng.standard_normal((chunk, d), np.float32)
        rows += centres.astype(np.float32)[rng.integers(k, size=chunk)]
        return rows

    return da.map_blocks(draw, chunks=((chunk,) * (n // chunk), d), dtype=np.float32), centres


def test_any_workers_give_the_same_bits_and_the_local_labels():
    X = made_on_workers(210_000, 12, 10_000)[0]
    local = X.compute(scheduler="synchronous")
    expected, fits = KMeans(25, init=local[:25]).fit(local), set()
    for workers, threads in (1, 1), (2, 2), (3, 1):
        with cluster_of(workers, threads) as client, client.as_current():
            model = KMeans(25, init=local[:25]).fit(X)
            assert_array_equal(model.labels_.compute(), expected.labels_)
            default = KMeans(10, random_state=0).fit(X)
        fits.add((model.cluster_centers_.tobytes(), default.cluster_centers_.tobytes()))
    assert len(fits) == 1


@pytest.mark.filterwarnings("ignore:Sending large graph")
@pytest.mark.parametrize("k", [8, 40])
def test_the_default_fit_is_within_half_a_percent_of_the_local_one(client, k):
    X = blobs(300_000, 8, k=40, spread=4)[0]
    X[:30] += 300  # a small, far cluster
    model = KMeans(k, random_state=0).fit(da.from_array(X, (20_000, 8)))
    assert model.inertia_ <= 1.005 * KMeans(k, random_state=0).fit(X).inertia_


@pytest.mark.sample
def test_a_worker_killed_in_mid_fit_changes_nothing():
    X = made_on_workers(120_000, 12, 10_000)[0]
    start, rounds = X[:25].compute(scheduler="synchronous"), []

    def kill(stage, cost):
        rounds.append(stage)
        if stage == "iterating" and rounds.count(stage) == 5:
            holders = client.has_what()
            victim = max(holders, key=lambda address: len(holders[address]))
            # A moment later, so that it dies with a round under way.
            threading.Timer(0.01, os.kill, (pids.pop(victim), signal.SIGKILL)).start()

    with cluster_of(2) as client, client.as_current():
        pids = client.run(os.getpid)
        whole = KMeans(25, init=start, max_iter=40).fit(X)
        with watching(kill):
            model = KMeans(25, init=start, max_iter=40).fit(X)
        assert len(pids) == 1 and len(set(client.run(os.getpid).values()) - {*pids.values()}) <= 1
        assert_array_equal(model.labels_.compute(), whole.labels_.compute())
    assert model.cluster_centers_.tobytes() == whole.cluster_centers_.tobytes()
    assert (model.inertia_, model.n_iter_) == (whole.inertia_, whole.n_iter_)


def test_twice_the_workers_memory_with_a_caller_that_does_not_grow(tmp_path):
    limit, peaks = 600e6, []
    with cluster_of(2, memory_limit=limit, local_directory=tmp_path) as client, client.as_current():
        pids = client.run(os.getpid)
        for n in 1_000_000, 1_000_000, 19_000_000:  # the first fit loads the code
            X, centres = made_on_workers(n, 32, 125_000, spread=3)
            tracemalloc.start()
            model = KMeans(10, random_state=0).fit(X)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        assert client.run(os.getpid) == pids  # none was killed for its memory
    assert X.nbytes > 2 * 2 * limit
    assert_allclose(model.cluster_centers_, centres[np.argsort(centres[:, 0])], atol=0.01)
    assert model.inertia_ == pytest.approx(X.size, rel=1e-3)  # each value has a variance of 1
    assert peaks[2] - peaks[1] < n / 2  # less than half a byte for each row
