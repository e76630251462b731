"""The scatter matrix of sparse rows. The mean is taken off the products, not off the rows."""

from typing import Any

import numpy as np
from numpy import ndarray
from scipy.sparse.linalg import LinearOperator, eigsh

from ..cluster.assign import label_means, row_costs

TOLERANCE = 1e-9


class SparseScatter:
    def __init__(self, X: Any, weights: ndarray) -> None:
        n, d = X.shape
        zeros = np.zeros(n, np.int32)
        means, mass = label_means(X, zeros, 1, weights)
        self.mean, self.mass = means[0], float(mass[0])
        self._trace = float(row_costs(X, means, zeros, weights).sum())
        # Only a column without zeros can lie far from 0 for its spread, and lose digits that way.
        # It can be centred at no cost in memory.
        shift = self.mean * (np.bincount(X.matrix.indices, minlength=d) == n)
        if shift.any() or X.dtype != np.float64:
            X = X.with_values(X.matrix.data - shift[X.matrix.indices])
        self.rest = label_means(X, zeros, 1, weights)[0][0]
        self.roots = np.sqrt(weights) if len(weights) else np.ones(n)
        self.rows = (X.scaled(self.roots) if len(weights) else X).matrix

    def trace(self) -> float:
        return self._trace

    def matrix(self, precision: type) -> ndarray:
        return (self.rows.T @ self.rows).toarray() - self.mass * np.outer(self.rest, self.rest)

    def gram(self) -> ndarray:
        """The inner products of the centred, weighted rows."""
        cross = np.outer(
            self.rows @ self.rest - self.roots * (self.rest @ self.rest) / 2, self.roots
        )
        return (self.rows @ self.rows.T).toarray() - cross - cross.T

    def combine_rows(self, mixes: ndarray) -> ndarray:
        """Sums of the centred, weighted rows, as columns."""
        return self.rows.T @ mixes - np.multiply.outer(self.rest, self.roots @ mixes)

    def _times(self, vector: ndarray) -> ndarray:
        return self.combine_rows(self.rows @ vector - self.roots * (self.rest @ vector))

    def _lanczos(self, count: int, known: ndarray, tol: float) -> tuple[ndarray, ndarray]:
        """The top pairs apart from the `known` vectors, with values as shares of the trace."""

        def times(vector: ndarray) -> ndarray:
            image = self._times(vector - known @ (vector @ known)) / self._trace
            # ARPACK can't start on an operator that is 0.
            return image - known @ (image @ known) + TOLERANCE * vector

        d = len(self.mean)
        start = np.random.default_rng(known.shape[1]).standard_normal(d)
        operator = LinearOperator((d, d), times, dtype=np.float64)
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=tol)
        return values - TOLERANCE, vectors

    def top_pairs(self, count: int) -> tuple[ndarray, ndarray]:
        """The largest eigenvalues, and their vectors as columns."""
        if not self._trace:
            return np.zeros(count), np.eye(len(self.mean), count)
        values, vectors = self._lanczos(count, np.empty((len(self.mean), 0)), TOLERANCE)
        # Lanczos can miss copies of a repeated eigenvalue, so look at what it left.
        while True:
            value, vector = self._lanczos(1, vectors, TOLERANCE)
            top = np.argsort(-values, kind="stable")[:count]
            if value[0] <= values[top[-1]] * (1 + 1e-6) + 1e-13:
                return values[top] * self._trace, vectors[:, top]
            values, vectors = np.append(values, value), np.hstack([vectors, vector])
