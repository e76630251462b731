"""A graph as points."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import networkx

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, numbered
from kmeanslab.io.graphs import Graph, from_edges, read_edges
from kmeanslab.io.settings import ReadSettings
from kmeanslab.reduce.spectral import embed, embed_aligned

_COMMUNITIES = 6
_NODES_AT_FIRST, _NODES_ADDED = 400, 100


@dataclass
class Embedded(Dataset):
    eigenvalues: list[float] | None = None
    edges: np.ndarray | None = None  # as pairs of node numbers, where the nodes are numbers


def edge_list(*files: Path, reading: dict[str, Any], **settings: Any) -> Dataset:
    """A second file is the first snapshot of the series, whose frame the later ones take."""
    return _as_points(*(read_edges(file, ReadSettings(**reading)) for file in files), **settings)


def growing_graph(snapshot: int, **settings: Any) -> Dataset:
    """Communities on a ring, whose nodes join in a random order."""
    apart = np.abs(np.subtract.outer(*[np.arange(_COMMUNITIES)] * 2))
    chances = np.array([0.15, 0.012, 0.001, 0.001])[np.minimum(apart, _COMMUNITIES - apart)]
    whole = networkx.stochastic_block_model([100] * _COMMUNITIES, chances.tolist(), seed=0)
    arrivals = np.random.default_rng(0).permutation(len(whole)).tolist()

    def at(time: int) -> Graph:
        present = whole.subgraph(arrivals[: _NODES_AT_FIRST + _NODES_ADDED * (time - 1)])
        return from_edges(sorted(map(sorted, present.edges)))

    return _as_points(at(snapshot), at(1) if snapshot > 1 else None, **settings)


def _as_points(
    graph: Graph, first: Graph | None = None, *, embedding: str, dimensions: int, unit_rows: bool
) -> Dataset:
    pairs = None
    with suppress(ValueError):  # the nodes have names
        pairs = graph.nodes.astype(np.float64)[graph.edges]
    if embedding == "pairs":
        if pairs is None:
            raise InputError("`embedding: pairs` needs a graph whose nodes are numbers.")
        return Dataset(pairs, ["from node", "to node"], notes=graph.notes)
    if first is None:
        placed = embed(graph.adjacency, dimensions, unit_rows)
    else:
        frame = embed(first.adjacency, dimensions).points
        placed = embed_aligned(graph.adjacency, graph.nodes, frame, first.nodes, unit_rows)
    names, values = numbered(dimensions, "spectral axis "), placed.eigenvalues.tolist()
    return Embedded(
        placed.points, names, graph.nodes, notes=graph.notes, eigenvalues=values, edges=pairs
    )
