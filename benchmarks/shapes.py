"""The data that the benchmarks run on. Real sets come from the folder in KMEANSLAB_MIRROR."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kmeanslab.io import published
from kmeanslab.io.graphs import read_edges
from kmeanslab.io.images import read_image
from kmeanslab.reduce.spectral import embed

from . import labelled
from .embeddings import resnet18_features, sentence_embeddings


def mirrored(name: str) -> Path:
    return Path(os.environ["KMEANSLAB_MIRROR"], name)


@lru_cache(maxsize=1)
def _cifar10() -> np.ndarray:
    archive = mirrored("cifar-10-binary.tar.gz")
    return np.concatenate([published.read_cifar10(archive, split).X for split in ("test", "train")])


def _franti(name: str) -> np.ndarray:
    return published.read_franti(mirrored(f"{name}.data.gz"), mirrored(f"{name}.labels0.gz")).X


def _table(name: str, rows: int | None = None) -> Callable[[], np.ndarray]:
    return lambda: labelled.table(name)[0][:rows]


def _image_features() -> np.ndarray:
    return resnet18_features(lambda: _cifar10()[:40_000])


def blobs(n: int, d: int, count: int, spread: float = 1.0, dtype: type = np.float32) -> np.ndarray:
    """Unit Gaussians around `count` centres that are themselves Gaussian, with that spread."""
    rng = np.random.default_rng(n + d)
    X = rng.standard_normal((n, d), dtype=dtype)
    X += rng.normal(0, spread, (count, d)).astype(dtype)[rng.integers(count, size=n)]
    return X


def random_start(X: np.ndarray, k: int) -> np.ndarray:
    """k distinct rows."""
    rows = X[np.random.default_rng(0).permutation(len(X))[: 4 * k]]
    return rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])[:k]]


class Shape(NamedTuple):
    load: Callable[[], np.ndarray]
    k: int
    is_real: bool = False


SHAPES = {
    "seeds": Shape(lambda: published.read_seeds(mirrored("seeds_dataset.txt")).X, 3, True),
    "oregon": Shape(
        lambda: embed(read_edges(mirrored("oregon1_010428.txt.gz")).adjacency).points, 10, True
    ),
    "phy": Shape(lambda: published.read_phy_subset(mirrored("ml-quantum.mat")).X, 25, True),
    "cifar10": Shape(lambda: _cifar10()[:10_000].astype(np.float32), 10, True),
    "cifar10-all": Shape(lambda: _cifar10().astype(np.float32), 10, True),
    "pixels": Shape(
        lambda: read_image(mirrored("coffee.png")).pixels().astype(np.float32), 16, True
    ),
    "birch1": Shape(lambda: _franti("birch1"), 100, True),
    "million": Shape(lambda: blobs(1_000_000, 32, 100), 100),
    "many-centres": Shape(lambda: blobs(100_000, 128, 1000), 1000),
    "no-structure": Shape(lambda: blobs(100_000, 32, 1), 50),
}
# Far from those above, to see how the tuning carries over.
OTHER_SHAPES = {
    "a3": Shape(lambda: _franti("a3"), 50, True),
    "one-column": Shape(lambda: blobs(500_000, 1, 5, 3, np.float64), 8),
    "two-centres": Shape(lambda: blobs(300_000, 20, 2, 0.3, np.float64), 2),
    "palette": Shape(lambda: blobs(100_000, 3, 30, 2), 2000),
    "middling": Shape(lambda: blobs(50_000, 12, 40, 1, np.float64), 300),
    "embeddings": Shape(lambda: blobs(20_000, 768, 200, 0.2), 256),
    "short-and-wide": Shape(lambda: blobs(500, 10_000, 8, 0.2, np.float64), 8),
}
# For the default fit only.
TABLES = {
    "digits": Shape(_table("digits"), 10),
    "letters": Shape(_table("letter", 5000), 26),
    "spambase": Shape(_table("spambase"), 20),
    "penbased": Shape(_table("penbased"), 50),
    "satimage": Shape(_table("satimage"), 6),
    "texture": Shape(_table("texture"), 200),
    "painting": Shape(
        lambda: read_image(mirrored("starry_night.jpg")).pixels().astype(np.float32), 64, True
    ),
}
EMBEDDINGS = {
    f"{name}-{k}": Shape(load, k, True)
    for name, load in {"images": _image_features, "sentences": sentence_embeddings}.items()
    for k in (100, 1000, 4000)
}


def size(X: np.ndarray, k: int) -> str:
    return f"{len(X):,} × {X.shape[1]:,}, {k:,}"


def each(names: list[str]) -> Iterator[tuple[str, np.ndarray, int]]:
    """Each shape's name, rows and k. Real sets are skipped without the mirror."""
    for name in names:
        shape = (SHAPES | OTHER_SHAPES | TABLES | EMBEDDINGS)[name]
        if shape.is_real and "KMEANSLAB_MIRROR" not in os.environ:
            print(f"| {name} | skipped: set KMEANSLAB_MIRROR |")
            continue
        yield name, np.ascontiguousarray(shape.load()), shape.k
