"""Graphs as points: eigenvectors of the normalised Laplacian I - D^(-1/2) A D^(-1/2)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu

from kmeanslab.errors import InputError

# Close eigenvalues swap places between snapshots, so a later graph offers this many extra vectors.
_SPARE_VECTORS = 6
_DENSE_NODES = 400
_LANCZOS_RESTARTS = 150
_SHIFT = 1e-11  # below the second eigenvalue of a path of half a million nodes
_LONG = 40  # steps from one end of a graph to the other


class Embedding(NamedTuple):
    points: np.ndarray  # a row for each node
    eigenvalues: np.ndarray  # ascending, from the trivial 0 to the last one used
    components: int  # lone nodes count


def embed(adjacency: sparse.sparray, dimensions: int = 2, unit_rows: bool = False) -> Embedding:
    """Eigenvectors 2 to `dimensions` + 1 of a symmetric graph without loops."""
    nodes = adjacency.shape[0]
    if not 0 < dimensions < nodes:
        raise InputError(
            f"A graph of {nodes} nodes has 1 to {nodes - 1} dimensions, not {dimensions}."
        )
    values, vectors, components = _lowest_eigenpairs(sparse.csr_array(adjacency), dimensions + 1)
    points = vectors[:, 1:]
    points = points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(dimensions)])
    return Embedding(_finish(points, unit_rows), values, components)


def embed_aligned(
    adjacency: sparse.sparray,
    nodes: np.ndarray,
    first_points: np.ndarray,
    first_nodes: np.ndarray,
    unit_rows: bool = False,
) -> Embedding:
    """Embed a later snapshot in the first one's frame, by orthogonal Procrustes.

    `first_points` is the first snapshot's embedding before any scaling of its rows.
    """
    dimensions = first_points.shape[1]
    _, here, there = np.intersect1d(nodes, first_nodes, return_indices=True)
    if len(here) <= dimensions:
        raise InputError(
            f"A snapshot shares {len(here)} nodes with the first; "
            f"aligning it takes at least {dimensions + 1}."
        )
    wide = embed(adjacency, min(dimensions + _SPARE_VECTORS, len(nodes) - 1))
    left, _, right = linalg.svd(wide.points[here].T @ first_points[there], full_matrices=False)
    return wide._replace(points=_finish(wide.points @ left @ right, unit_rows))


def embed_series(
    graphs: Sequence[tuple[sparse.sparray, np.ndarray]],
    dimensions: int = 2,
    unit_rows: bool = False,
) -> list[Embedding]:
    """Embed snapshots, each an adjacency matrix and its nodes' names, in one frame."""
    (adjacency, first_nodes), *later = graphs
    first = embed(adjacency, dimensions)
    return [first._replace(points=_finish(first.points, unit_rows))] + [
        embed_aligned(*graph, first.points, first_nodes, unit_rows) for graph in later
    ]


def _finish(points: np.ndarray, unit_rows: bool) -> np.ndarray:
    if unit_rows:
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        points = np.divide(points, lengths, out=np.zeros_like(points), where=lengths > 1e-14)
    return np.ascontiguousarray(points)


def _lowest_eigenpairs(
    adjacency: sparse.csr_array, count: int
) -> tuple[np.ndarray, np.ndarray, int]:
    degrees = np.asarray(adjacency.sum(axis=1), dtype=np.float64)
    # A loop on a lone node makes it a component like any other, with an eigenvalue of 0.
    adjacency = adjacency + sparse.diags_array((degrees == 0).astype(np.float64))
    roots = np.sqrt(np.where(degrees == 0, 1.0, degrees))
    normalised = sparse.diags_array(1 / roots) @ adjacency @ sparse.diags_array(1 / roots)

    components, membership = connected_components(adjacency, directed=False)
    null = _null_vectors(roots, membership, min(components, count))
    if components >= count:
        return np.zeros(count), null, components
    largest = membership == np.bincount(membership).argmax()
    values, vectors = _lowest_beyond(normalised, null, count - components, int(largest.argmax()))
    return np.r_[np.zeros(components), values], np.hstack([null, vectors]), components


def _null_vectors(roots: np.ndarray, membership: np.ndarray, count: int) -> np.ndarray:
    """The trivial vector, then vectors that set the largest components apart from the rest."""
    largest = np.argsort(-np.bincount(membership), kind="stable")[: count - 1]
    return np.linalg.qr(np.column_stack([roots, *(roots * (membership == c) for c in largest)]))[0]


def _is_long_and_thin(graph: sparse.csr_array, node: int) -> bool:
    """Whether the node's component is like a path or a flat mesh, by its breadth-first levels.

    Many levels mean tiny gaps between eigenvalues, on which Lanczos is slow. Narrow levels cut
    the graph apart with few nodes, which keeps its factors sparse.
    """
    for least in _LONG / 2, _LONG:  # the second search starts from the far end of the first
        steps = dijkstra(graph, indices=node, unweighted=True)
        node = int(np.where(steps < np.inf, steps, 0).argmax())
        if steps[node] < least:
            return False
    widths = np.bincount(steps[steps < np.inf].astype(np.int64))
    return bool(widths.max() ** 2 <= 16 * widths.sum())


def _lowest_beyond(
    normalised: sparse.sparray, null: np.ndarray, count: int, inner_node: int
) -> tuple[np.ndarray, np.ndarray]:
    """The Laplacian's lowest eigenpairs outside its null space.

    `inner_node` is any node of the largest component.
    """
    nodes, known = null.shape
    identity = sparse.eye_array(nodes)
    laplacian = identity - normalised
    if nodes <= max(_DENSE_NODES, 5 * (known + count)):
        return linalg.eigh(laplacian.toarray(), subset_by_index=(known, known + count - 1))
    vectors = None
    if not _is_long_and_thin(normalised.tocsr(), inner_node):
        with suppress(ArpackNoConvergence):
            vectors = _dominant((identity + normalised).dot, null, count, 32, _LANCZOS_RESTARTS)
    if vectors is None:
        # Shift and invert. The matrix is positive definite, so it needs no pivoting.
        shifted, symmetric = (laplacian + _SHIFT * identity).tocsc(), {"SymmetricMode": True}
        factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=symmetric)
        vectors = _dominant(factors.solve, null, count, 12, None)
    values, rotation = linalg.eigh(vectors.T @ (laplacian @ vectors))
    return values, vectors @ rotation


def _dominant(
    multiply: Callable[[np.ndarray], np.ndarray],
    null: np.ndarray,
    count: int,
    least_basis: int,
    restarts: int | None,
) -> np.ndarray:
    """A positive operator's top eigenvectors outside `null`, repeated eigenvalues included."""
    nodes = len(null)
    rng = np.random.default_rng(0)

    def solve(known: np.ndarray, wanted: int) -> tuple[np.ndarray, np.ndarray]:
        def outside(vector: np.ndarray) -> np.ndarray:
            return vector - known @ (known.T @ vector)

        operator = LinearOperator(
            (nodes, nodes), lambda vector: outside(multiply(outside(vector))), dtype=np.float64
        )
        start = outside(rng.standard_normal(nodes))
        basis = min(nodes, max(2 * wanted + 1, least_basis))
        return eigsh(operator, wanted, which="LA", v0=start, ncv=basis, maxiter=restarts, tol=1e-11)

    values, vectors = solve(null, count)
    # Lanczos can miss the copies of a repeated eigenvalue: look again beside what it found.
    while True:
        (value,), vector = solve(np.hstack([null, vectors]), 1)
        weakest = values.argmin()
        if value <= values[weakest] * (1 + 1e-9):
            return vectors
        values[weakest], vectors[:, weakest] = value, vector[:, 0]
