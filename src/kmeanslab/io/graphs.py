"""Edge lists, read as simple undirected graphs."""

import ast
import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kmeanslab.errors import InputError
from kmeanslab.io.settings import ReadSettings, reading
from kmeanslab.io.text import read_text

_HEADER_WORD = re.compile(
    r"(source|target|from|to|src|dst|start|end|head|tail|origin|destination)[ _]?(node)?[ _]?(id)?",
    re.IGNORECASE,
)
_INTEGER = re.compile(r"-?[0-9]{1,18}")


class Graph(NamedTuple):
    nodes: np.ndarray  # names, sorted: by value if all are whole numbers
    adjacency: sparse.csr_array  # symmetric, with no loops
    edges: np.ndarray  # (m, 2) positions in `nodes`, as the file lists them
    notes: list[str]


def from_edges(
    pairs: Iterable[Sequence[Any]],
    weights: Sequence[float] | None = None,
    nodes: Iterable[Any] | None = None,
) -> Graph:
    """Drop loops and merge repeated edges, keeping the greatest weight. `nodes` adds lone ones."""
    ends = [str(end) for pair in pairs for end in pair]
    names = sorted({*ends, *map(str, () if nodes is None else nodes)})
    if all(map(_INTEGER.fullmatch, names)):
        names.sort(key=int)
    position = {name: number for number, name in enumerate(names)}
    edges = np.array([position[end] for end in ends], dtype=np.int64).reshape(-1, 2)
    weight = np.ones(len(edges)) if weights is None else np.asarray(weights, dtype=np.float64)
    for bad in np.flatnonzero(~(np.isfinite(weight) & (weight >= 0)))[:1]:
        raise InputError(
            f"the edge from {ends[2 * bad]!r} to {ends[2 * bad + 1]!r} has the weight "
            f"{weight[bad]:g}; weights must be finite and not negative."
        )

    loop = edges[:, 0] == edges[:, 1]
    real = np.flatnonzero(~loop & (weight > 0))
    if not len(real):
        raise InputError("it has no edge between two nodes.")
    real = real[np.argsort(-weight[real], kind="stable")]
    low, high = np.sort(edges[real], axis=1).T
    _, first = np.unique(low * len(names) + high, return_index=True)
    upper = sparse.csr_array((weight[real[first]], (low[first], high[first])), (len(names),) * 2)
    adjacency = (upper + upper.T).tocsr()

    notes = [f"{len(names):,} nodes and {len(first):,} edges."]
    if loop.any():
        notes.append(f"Loops left out: {loop.sum():,}.")
    if len(first) < len(real):
        notes.append(f"Repeated edges merged: {len(real) - len(first):,}.")
    sizes = np.bincount(connected_components(adjacency, directed=False)[1])
    if len(sizes) > 1:
        notes.append(
            f"The graph has {len(sizes):,} components (lone nodes: {(sizes == 1).sum():,}); "
            f"the largest has {sizes.max():,} nodes. The embedding sets components apart first."
        )
    return Graph(np.array(names), adjacency, edges, notes)


def read_edges(path: str | os.PathLike[str], settings: ReadSettings | None = None) -> Graph:
    """Read lines of two nodes and perhaps a weight, or of one lone node; or GraphML, GML, GEXF."""
    path, settings = Path(path), settings or ReadSettings()
    with reading(path):
        if path.suffix.lower() in (".graphml", ".gml", ".gexf"):
            return _read_with_networkx(path)
        notes: list[str] = []
        rows, delimiter = _split(read_text(path, settings.encoding, notes).decode(), settings)
        header = settings.header
        if header is None:
            header = _has_header([fields for _, fields in rows], delimiter)
        if header and rows:
            notes.append(f"Line {rows.pop(0)[0]} is the header.")
        edges = [(line, fields) for line, fields in rows if len(fields) > 1]
        weights = None
        if any(len(fields) > 2 and fields[2] != "{}" for _, fields in edges):
            weights = [_weight(line, fields) for line, fields in edges]
            notes.append("The third column holds the weights.")
        lone = [fields[0] for _, fields in rows if len(fields) == 1]
        graph = from_edges((fields[:2] for _, fields in edges), weights, lone)
        return graph._replace(notes=notes + graph.notes)


def _split(text: str, settings: ReadSettings) -> tuple[list[tuple[int, list[str]]], str]:
    """Each line's number and fields, without comments; and the delimiter."""
    numbered = list(enumerate(text.split("\n"), 1))[settings.skip_rows :]
    lines = [(number, line.strip()) for number, line in numbered]
    lines = [(number, line) for number, line in lines if line and line[0] not in "#%"]
    sample = [re.sub(r'"[^"]*"|\{.*\}', "", line) for _, line in lines[:200]]
    common = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) >= len(sample))
    delimiter = settings.separator or next(common, " ")
    rows = []
    for number, line in lines:
        if delimiter == " ":
            line = re.sub(r"\s+#\s.*", "", line).replace("\t", " ")
        line, brace, attributes = line.partition(delimiter + "{")  # as NetworkX writes weights
        try:
            fields = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error as error:
            raise InputError(f"line {number} cannot be split: {error}.") from error
        if delimiter not in " \t" and not fields[0].strip() and any(fields):
            raise InputError(f"line {number} has no first node.")
        if delimiter not in " \t" and len(fields) > 2 and not fields[1].strip() and any(fields[2:]):
            raise InputError(f"line {number} has no second node.")
        fields = [field.strip() for field in fields if field.strip()]
        if brace:
            fields.append("{" + attributes)
        if len(fields) > 3:
            raise InputError(
                f"line {number} has {len(fields)} fields; "
                "an edge is two nodes and perhaps a weight."
            )
        if len(fields) == 1 and '"' not in line and re.fullmatch(r"\d+[\s,;]+\d+", fields[0]):
            raise InputError(f"line {number} does not use the other lines' delimiter.")
        if fields:
            rows.append((number, fields))
    return rows, delimiter


def _has_header(rows: list[list[str]], delimiter: str) -> bool:
    if len(rows) < 2:
        return False
    first = rows[0][:2]
    later = {name for fields in rows[1:] for name in fields[:2]}
    if later.intersection(first):
        return False
    if all(map(_HEADER_WORD.fullmatch, first)) or rows[0][2:] in (["weight"], ["Weight"]):
        return True
    if all(map(_INTEGER.fullmatch, later)):
        return not any(map(_INTEGER.fullmatch, first))
    if delimiter == " " or len(first) == 1 or any(map(_INTEGER.fullmatch, first)):
        return False
    raise InputError(
        f"its first line, {first[0]!r} and {first[1]!r}, could be a header or an edge. "
        "Set `header`."
    )


def _weight(line: int, fields: list[str]) -> float:
    edge = f"line {line}: the edge from {fields[0]!r} to {fields[1]!r}"
    if len(fields) < 3:
        raise InputError(f"{edge} has no weight, though others have.")
    try:
        if fields[2].startswith("{"):
            return float(ast.literal_eval(fields[2]).get("weight", 1))
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", fields[2]):
            raise InputError(f"{edge} has the weight {fields[2]}, whose comma is ambiguous.")
        return float(fields[2].replace(",", "."))
    except InputError:
        raise
    except (ValueError, SyntaxError, TypeError, AttributeError) as error:
        raise InputError(f"{edge} has the weight {fields[2]!r}, which is no number.") from error


def _read_with_networkx(path: Path) -> Graph:
    import networkx

    try:
        graph = getattr(networkx, f"read_{path.suffix.lower()[1:]}")(path)
        edges = list(graph.edges(data="weight", default=1))
        weights = [float(edge[2]) for edge in edges]
    except (networkx.NetworkXError, SyntaxError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"it is not a whole {path.suffix} file ({error}).") from error
    return from_edges((edge[:2] for edge in edges), weights, graph.nodes)
