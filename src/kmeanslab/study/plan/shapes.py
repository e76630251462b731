"""How large a data set is, before it is read."""

import math
from contextlib import suppress
from pathlib import Path

from kmeanslab.io.settings import COMPRESSIONS, format_of
from kmeanslab.study.config.datasets import DatasetSettings
from kmeanslab.study.plan.resources import Shape

_KNOWN = {
    "iris": Shape(150, 4),
    "wine": Shape(178, 13),
    "digits": Shape(1797, 64),
    "seeds": Shape(210, 7),
    "phy": Shape(10_000, 78),
    "phy_official": Shape(50_000, 78),
    "cifar10": Shape(10_000, 3072),
    "cifar10_train": Shape(50_000, 3072),
}
_GUESSED_COLUMNS = 16
_BYTES_PER_VALUE = 4
_COMPRESSION_RATIO = 5


def shape_of(dataset: DatasetSettings) -> Shape:
    shape = _whole_shape(dataset)
    return shape._replace(rows=min(shape.rows, dataset.sample or shape.rows))


def _whole_shape(dataset: DatasetSettings) -> Shape:
    if known := _KNOWN.get(dataset.builtin or dataset.format or ""):
        return known._replace(exact=not dataset.path and dataset.missing != "drop")
    if not dataset.path:
        return Shape(100_000 if dataset.format == "franti" else 20_000, 2, exact=False)
    path = Path(dataset.path[dataset.snapshot - 1])
    kind = format_of(path)
    if kind == "npy" and not dataset.reading():
        import numpy as np

        with suppress(OSError, ValueError, EOFError, AttributeError):  # the reader will say why
            rows, *others = np.load(path, mmap_mode="r").shape
            return Shape(rows, math.prod(others))
    packed = path.suffix.lower() in COMPRESSIONS or kind not in ("text", "edges", "npy")
    values = path.stat().st_size * (_COMPRESSION_RATIO if packed else 1) // _BYTES_PER_VALUE
    columns = 3 if kind == "image" else dataset.dimensions if dataset.is_graph else _GUESSED_COLUMNS
    return Shape(values // columns + 1, columns, exact=False)
