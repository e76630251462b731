"""Columns of vectors that were written as text, such as "[0.1, 0.2]" or NumPy's "[0.1 0.2]"."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io.table import Table, to_mask

_START = re.compile(r"\s*\[\s*[-+]?\.?\d[-+.,\deE\s]*(?:\]\s*$|nan|null)")
_FIRST_ROWS = 20
_BETWEEN = r"\s*,\s*|\s+"


def with_vectors(table: Table, missing: frozenset[str]) -> Table:
    """Each column of vectors as the columns NAME[0], NAME[1] and so on, as Parquet's are read."""
    heads = table.cells.slice(0, _FIRST_ROWS).columns
    # One search of the raw bytes, since a wide table has too many cells to look at each.
    bracketed = (i for i, head in enumerate(heads) if _has_bracket(head))
    found = {i: _split(table, i, missing) for i in bracketed if _looks_like_vectors(heads[i])}
    if not found:
        return table
    names: list[str] = []
    columns, moved = [], {}
    for position, heading in enumerate(table.headings):
        moved[position] = len(names)
        if parts := found.get(position):
            names += [f"{table.names[position]}[{i}]" for i in range(len(parts))]
        else:
            names.append(heading)
        columns += parts or [table.cells.column(position)]
    return replace(
        table,
        cells=pa.table(columns, names=names),
        dates={moved[position] for position in table.dates},
        faults={moved[position]: fault for position, fault in table.faults.items()},
    )


def _has_bracket(head: pa.ChunkedArray) -> bool:
    buffers = (chunk.buffers()[-1] for chunk in head.chunks if pa.types.is_string(head.type))
    return any(text is not None and b"[" in text[:256].to_pybytes() for text in buffers)


def _looks_like_vectors(head: pa.ChunkedArray) -> bool:
    """Lists of whole numbers are likelier tags, and Parquet's are no features either."""
    vectors = [cell for cell in head.to_pylist() if cell and _START.match(cell)]
    filled = sum(bool(cell and cell.strip()) for cell in head.to_pylist())
    return 2 * len(vectors) > filled and any("." in cell for cell in vectors)


def _split(table: Table, position: int, missing: frozenset[str]) -> list[pa.ChunkedArray]:
    """The vectors' places as columns of text, or none if many lengths differ, as lists' do."""
    cells = pc.utf8_trim_whitespace(table.cells.column(position))
    is_gap = pc.is_in(pc.utf8_lower(cells), pa.array([*missing, "", "[]"]))
    inner = pc.if_else(is_gap, None, pc.utf8_trim(cells, "[] \t\r\n"))
    lists = pc.split_pattern_regex(inner, _BETWEEN)
    lengths = pc.list_value_length(lists)
    usual = pc.mode(lengths)[0]["mode"].as_py()
    odd = to_mask(pc.not_equal(lengths, usual))
    if np.mean(odd) > 0.1:
        return []
    if odd.any():
        row = int(odd.argmax())
        raise InputError(
            f"{table.where(row, position)}: the vector has {lengths[row].as_py():,} values, "
            f"where the others have {usual:,}."
        )
    return [pc.list_element(lists, i) for i in range(usual)]
