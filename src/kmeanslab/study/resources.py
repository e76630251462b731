"""Threads, memory and time for a job, from the size of its data. Generous: a cluster kills."""

import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kmeanslab.io.settings import COMPRESSIONS, format_of
from kmeanslab.study.config.datasets import DatasetSettings

_BASE_MB = 800
_BASE_MINUTES = 10
_VALUES_PER_THREAD = 50_000_000
_MOST_THREADS = 16
_OPERATIONS_PER_MINUTE = 1e11
_GUESSED_COLUMNS = 16
_BYTES_PER_VALUE = 4
_COMPRESSION_RATIO = 5
_KNOWN_SHAPES = {
    "iris": (150, 4),
    "wine": (178, 13),
    "digits": (1797, 64),
    "breast_cancer": (569, 30),
    "seeds": (210, 7),
    "banking77": (3080, 1400),  # about as many words
    "phy": (10_000, 78),
    "phy_official": (50_000, 78),
    "cifar10": (10_000, 3072),
    "cifar10n": (10_000, 512),
    "cifar10_train": (50_000, 3072),
}


class Shape(NamedTuple):
    rows: int
    columns: int
    #: False where it is a guess from a file's size.
    exact: bool = True


class Needs(NamedTuple):
    threads: int = 1
    mem_mb: int = _BASE_MB
    minutes: int = _BASE_MINUTES

    @property
    def is_small(self) -> bool:
        """Whether a cluster would spend about as long on starting the job as on the job."""
        return self.threads == 1 and self.minutes <= _BASE_MINUTES + 1


def needs_for(shape: Shape, passes: float, copies: float = 1) -> Needs:
    """For work that goes over the data `passes` times, and holds `copies` of it as float64."""
    values = shape.rows * shape.columns
    threads = min(max(values // _VALUES_PER_THREAD, 1), _MOST_THREADS)
    return Needs(
        threads,
        _BASE_MB + math.ceil((8 * copies * values + 100 * shape.rows) / 1e6),
        _BASE_MINUTES + math.ceil(values * passes / _OPERATIONS_PER_MINUTE / threads),
    )


def shape_of(dataset: DatasetSettings) -> Shape:
    """How large a data set is, before it is read."""
    shape = _whole_shape(dataset)
    return shape._replace(rows=min(shape.rows, dataset.sample or shape.rows))


def _whole_shape(dataset: DatasetSettings) -> Shape:
    if known := _KNOWN_SHAPES.get(dataset.builtin or dataset.format or ""):
        return Shape(*known, exact=not dataset.path and dataset.missing != "drop")
    if not dataset.path:
        return Shape(100_000 if dataset.format == "franti" else 20_000, 2, exact=False)
    path = Path(dataset.path[dataset.snapshot - 1])
    kind = format_of(path)
    if kind == "npy" and not dataset.reading():
        with suppress(OSError, ValueError, EOFError, AttributeError):  # the reader will say why
            rows, *others = np.load(path, mmap_mode="r").shape
            return Shape(rows, math.prod(others))
    packed = path.suffix.lower() in COMPRESSIONS or kind not in ("text", "edges", "npy", "sparse")
    size = sum(part.stat().st_size for part in (path.rglob("*") if path.is_dir() else [path]))
    values = size * (_COMPRESSION_RATIO if packed else 1) // _BYTES_PER_VALUE
    columns = 3 if kind == "image" else dataset.dimensions if dataset.is_graph else _GUESSED_COLUMNS
    return Shape(values // columns + 1, columns, exact=False)
