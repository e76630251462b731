"""Bad input, and clusters on which something goes wrong."""

import os
import signal
import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from clusters import blobs, cluster_of, eventually, keys_held
from numpy.testing import assert_allclose

from kmeanslab import (
    PCA,
    GuidedKMeans,
    KMeans,
    LearningAugmentedKMeans,
    LinearAutoencoder,
    SoftKMeans,
)
from kmeanslab.errors import InputError
from kmeanslab.progress import watching

X, GROUPS = blobs(3000)


def chunked(values):
    return da.from_array(values, chunks=(700, *values.shape[1:]))


@pytest.mark.parametrize("model", [KMeans(3), KMeans(3, metric="cosine"), PCA(2)], ids=repr)
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_bad_value_is_named_with_its_place(client, model, value, word):
    data = X.copy()
    data[[1500, 2900], 3] = value
    frame = dd.from_pandas(pd.DataFrame(data), npartitions=4)
    with pytest.raises(InputError, match=f"X contains {word} in row 1500, column 3"):
        model.fit(frame)
    assert not hasattr(model, "n_features_in_")


def test_a_bad_value_is_found_when_predictions_are_computed(client):
    data = X.copy()
    data[1500, 3] = np.nan
    labels = KMeans(3).fit(X).predict(chunked(data))
    with pytest.raises(InputError, match=r"begins at row 1400: X contains NaN in row 100, col"):
        labels.compute()


@pytest.mark.parametrize(
    ("data", "weights", "message"),
    [
        (lambda: chunked(X)[:0], None, "X has no rows"),
        (lambda: chunked(X)[chunked(GROUPS) < 0], None, "X has no rows"),
        (lambda: chunked(X)[:, :0], None, "X has no columns"),
        (lambda: chunked(X)[:2], None, "too few rows"),
        (lambda: chunked(GROUPS), None, "rows and columns"),
        (lambda: chunked(X * 1j), None, "real numbers"),
        (lambda: chunked(X * 1e-200), None, "multiply it"),
        (lambda: da.ma.masked_greater(chunked(X), 0), None, "masked value"),
        (lambda: dd.from_dict({"a": [1, 2], "b": ["x", "y"]}, 1), None, "no numbers: b"),
        (lambda: chunked(X), np.ones(7), r"shape \(3000,\)"),
        (lambda: chunked(X), np.zeros(3000), "at least one non-zero"),
        (lambda: chunked(X), 1 - 2.0 * (np.arange(3000) == 2222), "row 2222 has -1"),
    ],
)
def test_bad_input_is_refused(client, data, weights, message):
    with pytest.raises(InputError, match=message):
        KMeans(3).fit(data(), sample_weight=weights)
    assert eventually(lambda: not keys_held(client))


LOCAL_ONLY = [
    SoftKMeans(3, random_state=0),
    GuidedKMeans(random_state=0),
    LinearAutoencoder(random_state=0),
    KMeans(3, max_size=0.5, random_state=0),
    LearningAugmentedKMeans(method="nguyen", random_state=0),
]


def untouchable(block):
    raise AssertionError("it was computed")


@pytest.mark.parametrize("model", LOCAL_ONLY, ids=repr)
def test_what_cannot_work_on_the_workers_refuses_data_that_would_not_fit(model):
    huge = da.ones((10**11, 50), chunks=(10**9, 50)).map_blocks(untouchable, meta=X[:0])
    with pytest.raises(InputError, match=r"can't work on Dask's workers.*100,000,000,000 rows"):
        model.fit(huge, huge[:, 0])


@pytest.mark.parametrize("model", LOCAL_ONLY, ids=repr)
def test_it_collects_small_data_with_a_warning(model):
    with pytest.warns(UserWarning, match="all 300 rows are collected"):
        lazy = model.fit(chunked(X[:300]), GROUPS[:300]).transform(chunked(X))
    assert_allclose(lazy.compute(), model.fit(X[:300], GROUPS[:300]).transform(X))


def test_without_a_cluster_data_that_would_not_fit_is_refused():
    huge = da.ones((10**11, 50), chunks=(10**9, 50)).map_blocks(untouchable, meta=X[:0])
    with pytest.raises(InputError, match=r"Start a dask\.distributed\.Client"):
        KMeans(3).fit(huge)


def test_a_missing_extra_is_named():
    code = """if True:
        import sys
        sys.modules["distributed"] = None
        import dask.array, kmeanslab
        kmeanslab.KMeans(2).fit(dask.array.ones((9, 2)))"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("In a clone: pip install '.[dask]'\n")


def test_ctrl_c_frees_the_workers_memory(client):
    held = []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

    def interrupt(stage, cost):
        if stage == "iterating":
            held.extend(keys_held(client))
            signal.raise_signal(signal.SIGINT)

    with watching(interrupt), pytest.raises(KeyboardInterrupt) as traceback:
        KMeans(9, init=X[:9]).fit(chunked(X), sample_weight=1 + GROUPS)
    assert len(held) >= 10
    assert eventually(lambda: not keys_held(client)), traceback  # which a notebook would keep


@pytest.mark.slow
def test_a_worker_without_the_package_is_named():
    def hide():
        import sys

        sys.modules["kmeanslab"] = None

    with cluster_of(1) as client, client.as_current():
        [address] = client.run(hide)
        with pytest.raises(InputError, match=f"worker at {address} can't load kmeanslab"):
            KMeans(3).fit(chunked(X))


@pytest.mark.slow
def test_rows_that_cannot_be_computed_again_are_reported():
    with cluster_of(1) as client, client.as_current():
        [pid] = client.run(os.getpid).values()
        scattered = da.from_delayed(client.scatter(X), X.shape, X.dtype)

        def kill(stage, cost):
            if stage == "iterating":
                os.kill(pid, signal.SIGKILL)

        with watching(kill), pytest.raises(InputError, match="lost rows"):
            KMeans(9, init=X[:9]).fit(scattered)
