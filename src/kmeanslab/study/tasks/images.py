"""The study of one image: its pixels under PCA, the autoencoder, and hard and soft k-means."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from kmeanslab.arrays import as_rows
from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import nearest
from kmeanslab.errors import InputError
from kmeanslab.io.images import read_image
from kmeanslab.reduce.autoencoder import fit_autoencoder
from kmeanslab.reduce.pca import fit_pca

PREVIEW_SIDE = 540  # pixels: a quarter of a figure's width in print
WHITE = 255


class Fit(NamedTuple):
    method: str
    size: int  # components, or colours
    repeat: int
    error: float  # a pixel's mean squared distance in RGB
    preview: np.ndarray | None = None  # the preview's pixels as this fit gives them back
    losses: np.ndarray | None = None


def run_image(
    output: Path, image: Path, k: list[int], max_side: int, repeats: int, seed: int
) -> None:
    """Save the rows, the first repeat's loss curves, and a small picture of each result."""
    picture = read_image(image)
    layers = [picture.rgb] if picture.alpha is None else [picture.rgb, picture.alpha]
    measured = _shrunk(np.dstack(layers), max_side)
    visible = measured[..., :3][measured[..., 3] > 0] if len(layers) > 1 else measured
    if not visible.size:
        raise InputError(f"{image.name} is wholly transparent.")
    colours, counts = _distinct(visible.reshape(-1, 3))
    preview = _shrunk(measured, PREVIEW_SIDE)
    shown = as_rows(preview[..., :3].reshape(-1, 3).astype(np.float64))

    rows, arrays = [], {"original": _on_white(shown, preview)}
    for fit in (
        *_reductions(colours, counts, shown, repeats, seed),
        *_palettes(colours, counts, shown, k, seed),
    ):
        epochs = None if fit.losses is None else len(fit.losses) - 1
        rows.append(dict(zip(Fit._fields[:4], fit, strict=False)) | {"epochs": epochs})
        if fit.preview is not None:
            arrays[f"{fit.method}_{fit.size}"] = _on_white(fit.preview, preview)
        if fit.losses is not None and fit.repeat == 0:
            arrays[f"losses_{fit.size}"] = fit.losses
    facts = {"height": len(measured), "width": measured.shape[1], "colours": len(colours)}
    np.savez(output, rows=json.dumps(rows), facts=json.dumps(facts), **arrays)  # type: ignore[arg-type]


def _reductions(
    colours: np.ndarray, counts: np.ndarray, shown: np.ndarray, repeats: int, seed: int
) -> Iterator[Fit]:
    for size in range(4):
        axes = fit_pca(colours, min(size, len(colours)), counts)
        error = float(np.average(axes.errors(colours), weights=counts))
        yield Fit("pca", size, 0, error, axes.restore(axes.project(shown)))
        for repeat in range(repeats):
            network = fit_autoencoder(colours, size, weights=counts, seed=(seed, repeat))
            error = float(np.average(network.errors(colours), weights=counts))
            preview = None if repeat else network.decode(network.encode(shown))
            yield Fit("autoencoder", size, repeat, error, preview, network.loss_curve)


def _palettes(
    colours: np.ndarray, counts: np.ndarray, shown: np.ndarray, ks: list[int], seed: int
) -> Iterator[Fit]:
    for k, method in product(sorted(ks), ("soft_kmeans", "kmeans")):
        fit = registry.fit(method, colours, min(k, len(colours)), weights=counts, seed=seed)
        yield Fit(method, k, 0, fit.cost / counts.sum(), fit.centres[nearest(shown, fit.centres)])


def _shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    image = Image.fromarray(pixels)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return np.asarray(image)


def _distinct(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each colour once, with its number of pixels as its weight."""
    packed = pixels.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    _, first, counts = np.unique(packed, return_index=True, return_counts=True)
    return as_rows(pixels[first].astype(np.float64)), counts.astype(np.float64)


def _on_white(pixels: np.ndarray, preview: np.ndarray) -> np.ndarray:
    rgb = pixels.reshape(*preview.shape[:2], 3).clip(0, WHITE)
    cover = preview[..., 3:] / WHITE if preview.shape[2] == 4 else 1.0
    return np.rint(rgb * cover + WHITE * (1 - cover)).astype(np.uint8)
