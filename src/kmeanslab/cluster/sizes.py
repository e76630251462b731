"""Clusters whose number of rows lies within limits."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from ..arrays import as_centres, as_weights, near_one
from ..errors import InputError
from ..kernels import transport
from .assign import all_distances, row_costs
from .lloyd import BaseLloyd
from .rows import AnyRows, as_any_rows, check_room


class Limits(NamedTuple):
    """The fewest and the most rows in a cluster."""

    least: int
    most: int

    def are_met(self, labels: ndarray, k: int) -> bool:
        sizes = np.bincount(labels, minlength=k)
        return bool(self.least <= sizes.min() and sizes.max() <= self.most)


def size_limits(n: int, k: int, min_size: float | None, max_size: float | None) -> Limits | None:
    """From counts or shares; None if they rule nothing out.

    Shares are rounded outwards, so that 1 / k for both means sizes that differ by at most 1.
    """
    if min_size is None and max_size is None:
        return None
    least, most = 0, n
    if min_size is not None:
        least = math.floor(min_size if isinstance(min_size, Integral) else min_size * n + 1e-6)
    if max_size is not None:
        most = math.ceil(max_size if isinstance(max_size, Integral) else max_size * n - 1e-6)
    if least * k > n:
        raise InputError(
            f"min_size={min_size} can't be met: {k:,} clusters of at least {least:,} rows need "
            f"{least * k:,} rows, and there are {n:,}. It can be at most {n // k:,} rows"
        )
    if most * k < n:
        raise InputError(
            f"max_size={max_size} can't be met: {k:,} clusters of at most {most:,} rows hold "
            f"{most * k:,} rows, and there are {n:,}. It must be at least {-(-n // k):,} rows"
        )
    if k == 1 or (least == 0 and most >= n):
        return None
    check_room(
        12.0 * (n + k) * (k + 8),
        f"With limits on size, the distances of {n:,} rows to {k:,} centres",
        "ask for fewer clusters, or fit a sample",
    )
    return Limits(least, min(most, n))


def _no_members(n: int, k: int) -> transport.Members:
    size = max(math.isqrt(n // k), 8)
    pages = 2 * (n // size) + 4 * k
    return transport.Members(
        np.empty((pages, size), np.int64),
        np.full(k, -1),
        np.append(np.full(k, -1), 0),
        np.empty(pages, np.int64),
        np.full((pages, k), np.inf),
        np.full((k, k), np.inf),
    )


def cheapest_assignment(costs: ndarray, limits: Limits, prices: ndarray) -> tuple[ndarray, ndarray]:
    """The optimal labels for costs of rows × clusters, and the prices that prove it.

    Any `prices` will do for a start, and those of similar costs save most of the work.
    """
    (n, k), (least, most) = costs.shape, limits
    labels = np.empty(n, np.int32)
    transport.cheapest_labels(costs, prices, labels)
    sizes = np.bincount(labels, minlength=k)
    quotas = np.where(prices > 0, most, np.where(prices < 0, least, sizes.clip(least, most)))
    net = transport.Network(
        np.append(prices, 0.0),
        quotas,
        np.append(sizes - quotas, quotas.sum() - n),
        np.empty(k + 1),
        np.empty(k + 1, np.int64),
        np.empty(k + 1, np.uint8),
    )
    while net.surplus.any():
        transport.balance(costs, least, most, labels, _no_members(n, k), net)
    prices = net.prices[:k] - net.prices[k]
    prices[(least < quotas) & (quotas < most)] = 0  # which they are, but for rounding
    return labels, prices


class SizedLloyd(BaseLloyd):
    """After each method, the labels are the cheapest that meet the limits."""

    def __init__(
        self, X: AnyRows, centres: ndarray, weights: ndarray, on_sphere: bool, limits: Limits
    ) -> None:
        super().__init__(X, weights, on_sphere)
        self.limits, self.k = limits, len(centres)
        self.labels, self.prices = np.zeros(len(X), np.int32), np.zeros(len(centres))
        self.move_to(self.allowed(centres))

    def move_to(self, targets: ndarray) -> int:
        self.centres, before = as_centres(targets), self.labels
        costs = all_distances(self.X, self.centres)
        if len(self.weights):
            costs *= near_one(self.weights)[0][:, None]
        # While the search holds spare centres, there may be too few rows for the minimum.
        limits = Limits(self.limits.least * self.k // len(targets), self.limits.most)
        if np.abs(self.prices).max() > 1e6 * costs[:, 0].mean():
            self.prices[:] = 0  # those of a far start would drown the costs in rounding
        self.labels, self.prices = cheapest_assignment(costs, limits, self.prices)
        return len(self._moved_since(before))

    def select(self, kept: ndarray, added: ndarray | None = None) -> None:
        self.prices = self.prices[kept]
        if added is not None:  # a new centre starts near another, whose price suits it
            parents = all_distances(as_centres(added), self.centres[kept]).argmin(axis=1)
            self.prices = np.append(self.prices, self.prices[parents])
        self.labels = np.zeros_like(self.labels)
        super().select(kept, added)


def assign_within(
    X: Any,
    centres: ndarray,
    min_size: float | None = None,
    max_size: float | None = None,
    weights: Any = None,
) -> tuple[ndarray, float]:
    """The cheapest labels that meet the limits, and their cost. Limits count rows, not weight."""
    X, centres = as_any_rows(X), as_centres(centres)
    weights = as_weights(weights, len(X))
    limits = size_limits(len(X), len(centres), min_size, max_size) or Limits(0, len(X))
    labels = SizedLloyd(X, centres, weights, False, limits).labels
    return labels, float(row_costs(X, centres, labels, weights).sum())
