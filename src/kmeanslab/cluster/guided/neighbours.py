"""Nearest neighbours, their votes, and the graph that they form."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ...kernels.threads import share_each
from .loops import LANES, QUERIES, SPAN, count_votes, find_homes, find_nearest

COUNT = 24
REACHES = (3, 15)  # a vote falls by a factor of e over so many ranks
GRAPH_COUNT = 10
BLOCK = 128 * QUERIES


def _padded(rows: ndarray, multiple: int, value: float) -> ndarray:
    padded = np.full((-(-len(rows) // multiple) * multiple, rows.shape[1]), value, np.float32)
    padded[: len(rows)] = rows
    return padded


def _as_panels(points: ndarray) -> ndarray:
    """Panels × columns × `LANES`."""
    return np.ascontiguousarray(points.reshape(-1, LANES, points.shape[1]).transpose(0, 2, 1))


def _tree_order(points: ndarray, numbers: ndarray) -> ndarray:
    """The order of a k-d tree, in which each run of `SPAN` points lies close together."""
    if len(numbers) <= SPAN:
        return numbers
    probe = points[numbers[:: len(numbers) // SPAN]]
    column = points[numbers, probe.var(axis=0).argmax()]
    half = -(-len(numbers) // (2 * SPAN)) * SPAN
    sides = np.split(numbers[np.argpartition(column, half)], [half])
    return np.concatenate([_tree_order(points, side) for side in sides])


class Leaves:
    """Points in the leaves of a k-d tree. A leaf's box lets a search skip it, and stay exact."""

    def __init__(self, points: ndarray) -> None:
        order = _tree_order(points, np.arange(len(points), dtype=np.int32))
        ordered, starts = points[order].astype(np.float32), np.arange(0, len(points), SPAN)
        self.numbers = np.pad(order, (0, -len(order) % SPAN))
        self.panels = _as_panels(_padded(ordered, SPAN, np.inf))
        ends = (end.reduceat(ordered, starts) for end in (np.minimum, np.maximum))
        #: Panels of leaves × columns × (low, high) × `LANES`.
        self.boxes = np.stack([_as_panels(_padded(end, LANES, np.inf)) for end in ends], axis=2)

    def nearest(self, rows: ndarray, count: int) -> ndarray:
        """The numbers of each row's nearest points, the nearest first."""
        rows, homes = np.array(rows, np.float32, order="C"), np.empty(len(rows), np.int32)
        find_homes(rows, self.boxes, homes)
        order = np.argsort(homes, kind="stable")
        queries = rows[np.pad(order, (0, -len(rows) % QUERIES), "edge")]
        found = np.empty((len(queries), count), np.int32)
        share_each(
            len(rows) * self.panels.size / 30,
            lambda at: find_nearest(queries[at], self.panels, self.numbers, self.boxes, found[at]),
            [slice(first, first + BLOCK) for first in range(0, len(queries), BLOCK)],
        )
        found[order] = found[: len(rows)].copy()
        return found[: len(rows)]


def nearest_others(points: ndarray) -> ndarray:
    """Each point's nearest points, without itself."""
    found = Leaves(points).nearest(points, min(COUNT + 1, len(points)))
    is_self = found == np.arange(len(points))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # equal points came first
    return found[~is_self].reshape(len(points), found.shape[1] - 1)


def _fading(count: int) -> ndarray:
    return np.exp(-np.arange(count) / np.array(REACHES)[:, None])


def votes(found: ndarray, labels: ndarray, weights: ndarray, k: int) -> ndarray:
    """Each label's share among a row's neighbours: reaches × labels × rows."""
    shares = np.zeros((len(REACHES), k, len(found)))
    count_votes(found, labels.astype(np.int32), weights, _fading(found.shape[1]), shares)
    return shares


def random_walk(found: ndarray, weights: ndarray) -> csr_array:
    """The chance of a step from each row to each row that is, or has it as, a near neighbour."""
    found = found[:, :GRAPH_COUNT]
    n, count = found.shape
    strengths = np.tile(_fading(count)[0], n)
    edges = csr_array((strengths, found.ravel(), np.arange(n + 1) * count), (n, n))
    walk = csr_array(edges + edges.T)
    walk.data *= weights[walk.indices]
    walk.data /= np.repeat(walk @ np.ones(n), np.diff(walk.indptr))
    return walk
