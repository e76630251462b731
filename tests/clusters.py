"""Dask clusters of separate processes on loopback, and data to put on them."""

import logging
import os
import time
from contextlib import contextmanager
from unittest import mock

import numpy as np
from distributed import Client, LocalCluster


@contextmanager
def cluster_of(workers, threads=1, **settings):
    """A client that is Dask's default only inside `with client.as_current()`."""
    settings |= {"host": "127.0.0.1", "silence_logs": logging.CRITICAL}
    # Even with no dashboard, a scheduler takes its port.
    settings |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS here too
        LocalCluster(n_workers=workers, threads_per_worker=threads, **settings) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def blobs(n, d=5, k=6, seed=0, spread=3.0, dtype=np.float64):
    """Overlapping groups, so that Lloyd has work to do, and each row's group."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    X = rng.normal(size=(k, d))[groups] * spread + rng.normal(size=(n, d))
    return X.astype(dtype), groups


def squared_distances(X, centres):
    return np.stack([((X - centre) ** 2).sum(axis=1) for centre in centres], axis=1)


def keys_held(client):
    return {key for keys in client.has_what().values() for key in keys}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
