"""A graph as points."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, numbered
from kmeanslab.io.graphs import Graph, read_edges
from kmeanslab.io.settings import ReadSettings
from kmeanslab.reduce.spectral import embed, embed_aligned
from kmeanslab.study.tasks.prepare import save


def edge_list(
    output: Path,
    file: Path,
    reading: dict[str, Any],
    second_file: Path | None = None,
    **settings: Any,
) -> None:
    """`second_file` is the first snapshot of the series, whose frame the later ones take."""
    options = ReadSettings(**reading)
    first = read_edges(second_file, options) if second_file else None
    save_graph(output, read_edges(file, options), first, **settings)


def save_graph(
    output: Path,
    graph: Graph,
    first: Graph | None,
    embedding: str,
    dimensions: int,
    unit_rows: bool,
    **settings: Any,
) -> None:
    pairs = None
    with suppress(ValueError):  # the nodes have names
        pairs = graph.nodes.astype(np.float64)[graph.edges]
    if embedding == "pairs":
        if pairs is None:
            raise InputError("`embedding: pairs` needs a graph whose nodes are numbers.")
        save(output, Dataset(pairs, ["from node", "to node"], notes=graph.notes), **settings)
        return
    if first is None:
        placed = embed(graph.adjacency, dimensions, unit_rows)
    else:
        frame = embed(first.adjacency, dimensions).points
        placed = embed_aligned(graph.adjacency, graph.nodes, frame, first.nodes, unit_rows)
    names = numbered(dimensions, "spectral axis ")
    dataset = Dataset(placed.points, names, ids=graph.nodes, notes=graph.notes)
    save(output, dataset, eigenvalues=placed.eigenvalues.tolist(), **settings)
    if pairs is not None:
        np.save(output / "edges.npy", pairs)
