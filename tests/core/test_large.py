"""Inputs that outgrow memory, float32 sums or 32-bit counts."""

import os
import resource
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import reference

from kmeanslab import PCA, KMeans, LearningAugmentedKMeans, SoftKMeans

FIT_FROM_DISK = """
import hashlib, sys
import numpy as np
from kmeanslab import PCA, KMeans, LearningAugmentedKMeans

X, hints = np.load(sys.argv[1], mmap_mode=sys.argv[3] or None), np.load(sys.argv[2])
for model in KMeans(8, random_state=0), LearningAugmentedKMeans(random_state=0):
    model.fit(X, hints)
    print(model.inertia_ / X.size, hashlib.sha256(model.labels_).hexdigest())
print(*PCA(3).fit(X).explained_variance_)
"""


@pytest.mark.slow
def test_four_gigabytes_under_a_cap_of_one_and_a_half(tmp_path):
    n, d, cap, rng = 8_000_000, 128, 1_500_000_000, np.random.default_rng(0)
    classes, centres = rng.integers(8, size=n), rng.normal(0, 2, (8, d)).astype(np.float32)
    X = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", np.float32, (n, d))
    for rows in np.split(np.arange(n), 80):
        X[rows] = centres[classes[rows]] + rng.standard_normal((len(rows), d), np.float32)
    np.save(tmp_path / "hints.npy", np.where(rng.random(n) < 0.3, classes[::-1], classes))

    def fit(mode, limit):
        return subprocess.check_output(
            [sys.executable, "-c", FIT_FROM_DISK, X.filename, tmp_path / "hints.npy", mode],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},  # compiling must fit as well
            text=True,
        )

    try:
        mapped, loaded = fit("r", cap), fit("", 10 * cap)
    finally:
        X.filename.unlink()
    assert mapped == loaded
    assert float(mapped.split()[0]) == pytest.approx(1, abs=1e-3)  # the noise's variance


@pytest.mark.slow
def test_tens_of_millions_of_rows_are_counted_exactly():
    values = np.arange(80, dtype=np.float32)  # rows × k is above 2³¹
    X = np.tile(np.concatenate([4 * values, 4 * values + 1]), 200_000)[:, None]
    model = KMeans(80, init=4 * values[:, None], split_merge=False).fit(X)
    assert (model.cluster_centers_[:, 0] == 4 * values + 0.5).all()
    assert model.inertia_ == len(X) / 4


@pytest.mark.parametrize(
    "model",
    [
        KMeans(300, max_iter=3, random_state=0),
        SoftKMeans(300, max_iter=2, split_merge=False, random_state=0),
        LearningAugmentedKMeans(random_state=0),
        PCA(3),
    ],
)
def test_a_fit_holds_neither_a_copy_of_the_rows_nor_rows_by_centres(model):
    X, classes = reference.blobs(0, 60_000, 60, 6)
    model.fit(X[:1000], classes[:1000])  # compile
    tracemalloc.start()
    model.fit(X, classes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
