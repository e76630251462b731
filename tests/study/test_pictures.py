"""The studies of blobs and images, against direct sums."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from kmeanslab.study.tasks.blobs import run_blobs
from kmeanslab.study.tasks.images import run_image


def test_blob_runs_match_their_stored_centres(tmp_path):
    run_blobs(tmp_path / "runs.csv", tmp_path / "fits.npz", 4, 30, [4.0, 0.05], repeats=3, seed=1)
    runs, arrays = pd.read_csv(tmp_path / "runs.csv"), np.load(tmp_path / "fits.npz")
    squared = ((arrays["points"][:, None, None] - arrays["centres"]) ** 2).sum(axis=3)
    np.testing.assert_allclose(runs.cost, squared.min(axis=2).sum(axis=0))
    counts = runs[runs.part == "sweep"].groupby("beta").distinct_centres.max()
    assert counts.to_dict() == {0.05: 1, 4.0: 4}
    np.testing.assert_allclose(arrays["responsibilities"][0], 0.25, atol=0.01)


def test_an_images_errors_are_those_of_its_visible_pixels(tmp_path):
    rng = np.random.default_rng(0)
    pixels = (rng.integers(5, size=(20, 30, 4)) * [50, 30, 10, 0] + [0, 0, 0, 255]).astype(np.uint8)
    pixels[:5] = 255, 0, 255, 0
    Image.fromarray(pixels).save(tmp_path / "image.png")
    run_image(tmp_path / "out.npz", tmp_path / "image.png", [1, 4], 100, repeats=1, seed=0)
    saved = np.load(tmp_path / "out.npz")
    errors = pd.DataFrame(json.loads(str(saved["rows"]))).set_index(["method", "size"]).error
    visible = pixels[5:, :, :3].astype(float)
    variances = np.linalg.eigvalsh(np.cov(visible.reshape(-1, 3).T, bias=True))
    for size in range(4):
        for method in ("pca", "autoencoder"):
            assert errors[method, size] == pytest.approx(variances[: 3 - size].sum(), 1e-3, 1e-6)
    assert errors["kmeans", 1] == pytest.approx(variances.sum())
    shown = ((saved["kmeans_4"][5:] - visible) ** 2).sum(axis=2).mean()
    assert errors["kmeans", 4] == pytest.approx(shown, abs=1)
    np.testing.assert_array_equal(saved["pca_3"][5:], visible)
