"""The scatter matrix Σ w (x − mean)(x − mean)ᵀ, whole or as an operator."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray

from ..cluster.assign import label_means, row_costs
from ..kernels.products import add_scatter, apply_scatter
from ..kernels.threads import share


class Scatter:
    def __init__(self, X: ndarray, weights: ndarray, mean: ndarray | None = None) -> None:
        """Given the `mean` of more rows than these, it is their term of that larger scatter."""
        self.X, self.weights, self._zeros = X, weights, np.zeros(len(X), np.int32)
        self.mean: Any = label_means(X, self._zeros, 1, weights)[0][0] if mean is None else mean
        self.mass = float(weights.sum()) if len(weights) else float(len(X))
        self._trace: float | None = None

    def trace(self) -> float:
        if self._trace is None:
            self._trace = float(row_costs(self.X, self.mean[None], self._zeros, self.weights).sum())
        return self._trace

    def _parts(self, *shape: int) -> ndarray:
        """Zeroed sums for stretches of rows, whose number the thread count has no say in."""
        most = min(self.X.size >> 16, len(self.X) // 512, 16, (1 << 22) // int(np.prod(shape)))
        return np.zeros((max(most, 1 + (len(self.X) > 256)), *shape))

    def matrix(self, precision: type) -> ndarray:
        d, origin = len(self.mean), self.mean.astype(precision)
        lanes = 64 // origin.itemsize
        parts = self._parts(*[-(-d // lanes) * lanes] * 2)
        share(self.X.size * (1 + d / 60), add_scatter, self.X, self.weights, origin, parts)
        upper = np.triu(parts[:, :d, :d].sum(axis=0))
        offset = self.mean - origin  # what rounding the mean to float32 adds
        matrix = upper + np.triu(upper, 1).T - self.mass * np.outer(offset, offset)
        self._trace = float(matrix.trace())
        return matrix

    def times(self, vectors: ndarray, precision: type) -> ndarray:
        """The matrix times each row of `vectors`, which must number a multiple of 64 bytes."""
        (count, d), origin = vectors.shape, self.mean.astype(precision)
        lanes = 64 // origin.itemsize
        panels = np.zeros((count // lanes, (d + 7) & -8, lanes), precision)
        panels[:, :d] = vectors.reshape(-1, lanes, d).transpose(0, 2, 1)
        parts = self._parts(*panels.shape)
        share(self.X.size * count / 16, apply_scatter, self.X, self.weights, origin, panels, parts)
        offset = self.mean - origin
        image = parts.sum(axis=0)[:, :d].transpose(0, 2, 1).reshape(count, d)
        return image - self.mass * np.outer(vectors @ offset, offset)

    def centred_columns(self) -> Iterator[ndarray]:
        """The centred, weighted rows in float64, a few columns at a time."""
        step = max(256, (1 << 20) // len(self.X))
        for first in range(0, len(self.mean), step):
            part = self.X[:, first : first + step] - self.mean[first : first + step]
            yield part * np.sqrt(self.weights)[:, None] if len(self.weights) else part
