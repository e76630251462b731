"""Edge lists, read as simple undirected graphs."""

import ast
import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
lazy import networkx

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import listing
from kmeanslab.io.identifiers import one_spelling
from kmeanslab.io.labels import usual_spellings
from kmeanslab.io.layout import Row
from kmeanslab.io.numbers import is_number
from kmeanslab.io.settings import ReadSettings, format_of, reading
from kmeanslab.io.text import read_text
lazy from kmeanslab.io.read import read_table
lazy from kmeanslab.io.write import as_text

_ENDING = r"[ _]?(node)?[ _]?(id)?"
_SOURCE = re.compile(rf"(source|from|src|start|tail|origin){_ENDING}", re.IGNORECASE)
_TARGET = re.compile(rf"(target|to|dst|end|head|destination){_ENDING}", re.IGNORECASE)
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_COMMENT = re.compile(r"[#%]([\s#%]|$)|sep=.$|```")
_MOST_TITLE_ROWS = 20

type Rows = list[tuple[int, list[str]]]  # each line's number and fields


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
    written = list({*ends, *map(str, () if nodes is None else nodes)})
    spellings = one_spelling([unicodedata.normalize("NFC", name) for name in written])
    names = sorted(set(spellings))
    if all(map(_INTEGER.fullmatch, names)):
        names.sort(key=int)
    numbers = {name: number for number, name in enumerate(names)}
    position = {end: numbers[name] for end, name in zip(written, spellings, strict=True)}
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
    words = [name for name in names if not name.isdigit()]
    if alike := [pair for pair in usual_spellings(words).items() if pair[0] != pair[1]]:
        notes.append(f"Nodes that are spelt much alike, but kept apart: {listing(alike)}.")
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
        if kind := re.search(r"\.(graphml|gml|gexf)(\.gz|\.bz2)?$", path.name.lower()):
            return _read_with_networkx(path, kind[1], settings)
        notes: list[str] = []
        if format_of(path) in ("excel", "parquet"):
            rows, delimiter = _table_rows(path, settings, notes), ","
        else:
            text = read_text(path, settings.encoding, notes).decode()
            rows, delimiter = _split(text, settings, notes)
        named = None if settings.header is False else _by_heading(rows, notes)
        rows = [
            (line, _edge(line, cells, "," if named else delimiter)) for line, cells in named or rows
        ]
        header = settings.header
        if header is None and not named:
            header = _has_header([fields for _, fields in rows], delimiter)
        if header and rows and not named:
            notes.append(f"Line {rows.pop(0)[0]} is the header.")
        edges = [(line, fields) for line, fields in rows if len(fields) > 1]
        weights = None
        if any(len(fields) > 2 and fields[2] != "{}" for _, fields in edges):
            weights = [_weight(line, fields) for line, fields in edges]
            notes.append("The edges are weighted.")
        lone = [fields[0] for _, fields in rows if len(fields) == 1]
        graph = from_edges((fields[:2] for _, fields in edges), weights, lone)
        return graph._replace(notes=notes + graph.notes)


def _table_rows(path: Path, settings: ReadSettings, notes: list[str]) -> Rows:
    table = read_table(path, settings)
    notes += table.notes
    for fault in table.faults.values():
        raise InputError(fault)
    columns = [as_text(column).fill_null("").to_pylist() for column in table.cells.columns]
    rows = list(zip(table.places.tolist(), map(list, zip(*columns, strict=True)), strict=True))
    return [(rows[0][0] - 1, table.names), *rows] if table.has_header and rows else rows


def _split(text: str, settings: ReadSettings, notes: list[str]) -> tuple[Rows, str]:
    """The lines that are neither empty nor comments, and their delimiter."""
    numbered = list(enumerate(text.split("\n"), 1))[settings.skip_rows :]
    lines = [(number, line.strip()) for number, line in numbered]
    lines = [(number, line) for number, line in lines if line and not _COMMENT.match(line)]
    plain = [line for _, line in lines if line[0] not in "#%"] or [line for _, line in lines]
    sample = [re.sub(r'"[^"]*"|\{.*\}', "", line) for line in plain[:200]]
    common = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) >= len(sample))
    delimiter = settings.separator or next(common, " ")
    rows: Rows = []
    marked: Rows = []
    for number, line in lines:
        if delimiter == " ":
            line = (re.sub(r"\s+#\s.*", "", line) if "#" in line else line).replace("\t", " ")
        line, brace, attributes = line.partition(delimiter + "{")  # as NetworkX writes weights
        try:
            fields = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error as error:
            if line[0] in "#%":
                continue
            raise InputError(f"line {number} cannot be split: {error}.") from error
        fields = [field.strip() for field in fields] + ["{" + attributes] * bool(brace)
        if len(fields) == 1 and '"' not in line and re.fullmatch(r"\d+[\s,;]+\d+", fields[0]):
            raise InputError(f"line {number} does not use the other lines' delimiter.")
        if any(fields):
            (marked if line[:1] in ("#", "%") else rows).append((number, fields))
    return sorted(rows + _edges_among(marked, rows, settings, notes)), delimiter


def _edges_among(marked: Rows, rows: Rows, settings: ReadSettings, notes: list[str]) -> Rows:
    """Of the lines like `#ski,snow`, those that are edges of a hashtag and not comments."""
    if not marked:
        return []
    header = next((row for row in rows[:_MOST_TITLE_ROWS] if _ends_in(row[1])), None)
    if not header and rows and (settings.header or rows[0][1][2:] in (["weight"], ["Weight"])):
        header = rows[0]
    body = [row for row in rows if not header or row[0] > header[0]]
    names = {name for _, fields in body for name in fields[:2]}
    names |= {name for _, fields in marked for name in fields[1:2]}
    if header:  # among numbered nodes, #3,4 is an edge that was commented out
        numbered = body and all(map(_INTEGER.fullmatch, one_spelling(list(names))))
        edges = [
            (line, cells)
            for line, cells in marked
            if line > header[0]
            and len(cells) == len(header[1])
            and not (numbered and _INTEGER.fullmatch(cells[0][1:]))
        ]
    else:
        tagged = {name[0] for name in names if name}
        widths = {len(fields) for _, fields in body} or {2, 3}
        edges = [row for row in marked if row[1][0][0] in tagged and len(row[1]) in widths]
    if comments := sorted({line for line, _ in marked} - {line for line, _ in edges}):
        notes.append(f"Lines left out as comments: {listing(comments)}.")
    return edges


def _ends_in(header: list[str]) -> list[int] | None:
    """The positions of the source and the target, if these headings name them."""
    ends = [[i for i, name in enumerate(header) if e.fullmatch(name)] for e in (_SOURCE, _TARGET)]
    return [ends[0][0], ends[1][0]] if all(ends) else None


def _by_heading(rows: Rows, notes: list[str]) -> Rows | None:
    """Source, target and weight from the rows under a header that names them; else None."""
    for start, (line, header) in enumerate(rows[:_MOST_TITLE_ROWS], 1):
        if not (used := _ends_in(header)):
            continue
        body = rows[start:]
        nodes = {name for _, cells in body for name in cells}
        if nodes.intersection(header[i] for i in used):
            return None  # nodes that happen to be called "start" and "end"
        others = [i for i, name in enumerate(header) if name and i not in used]
        weight = [i for i in others if header[i].lower() == "weight"]
        if len(others) == 1 and not weight:  # under any name, numbers here are weights
            weight = [i for i in others if all(is_number(Row(*row).at(i)) for row in body[:50])]
        used += weight[:1]
        notes.append(f"Line {line} is the header. Read {listing([header[i] for i in used])}.")
        picked = []
        for line, cells in body:
            if Row(line, cells).reach > len(header):  # doubled tabs, or a fault
                cells = list(filter(None, cells))
                if len(cells) != len(header):
                    raise InputError(f"line {line} has more fields than the header.")
            picked.append((line, [Row(line, cells).at(i) for i in used]))
        return picked
    return None


def _edge(line: int, cells: list[str], delimiter: str) -> list[str]:
    """Two nodes and perhaps a weight, or one lone node."""
    if delimiter not in " \t":
        if not cells[0]:
            raise InputError(f"line {line} has no first node.")
        if any(cells[2:]) and not cells[1]:
            raise InputError(f"line {line} has no second node.")
    fields = list(filter(None, cells))
    if len(fields) > 3:
        raise InputError(
            f"line {line} has {len(fields)} fields; an edge is two nodes and perhaps a weight. "
            "To pick them from a wider table, head them source, target and weight."
        )
    return fields


def _has_header(rows: list[list[str]], delimiter: str) -> bool:
    if len(rows) < 2:
        return False
    first = rows[0][:2]
    later = set(one_spelling(list({name for fields in rows[1:] for name in fields[:2]})))
    first = one_spelling(first)
    if later.intersection(first):
        return False
    if rows[0][2:] in (["weight"], ["Weight"]):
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


def _read_with_networkx(path: Path, kind: str, settings: ReadSettings) -> Graph:
    text = read_text(path, settings.encoding, []).decode() if kind == "gml" else ""
    try:
        if kind == "gml":
            # NetworkX refuses a repeated edge in any other graph, and a node with no label.
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
            graph = networkx.parse_gml(text, label=None)
            labels = {
                node: str(label) for node, label in graph.nodes(data="label") if label is not None
            }
            if len(set(labels.values())) == len(graph):
                graph = networkx.relabel_nodes(graph, labels)
        else:
            graph = getattr(networkx, f"read_{kind}")(path)
        edges = list(graph.edges(data="weight", default=1))
        weights = [float(edge[2]) for edge in edges]
    except (
        networkx.NetworkXError,
        SyntaxError,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        OSError,
    ) as error:
        raise InputError(f"it is not a whole .{kind} file ({error}).") from error
    return from_edges((edge[:2] for edge in edges), weights, graph.nodes)
