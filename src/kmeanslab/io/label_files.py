"""Labels that come in a file of their own, such as a classifier's output."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import listing
from kmeanslab.io.features import read_features
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.write import as_text

_AS_LINES = ReadSettings(header=False, skip_rows=0, skip_footer=0, delimiter=",")
_SAMPLE_ROWS = 1000
_SEVERAL_CELLS = re.compile(r".*[;|\t].*|[-+.\deE]+( +[-+.\deE]+)+")


def from_array(values: np.ndarray) -> pa.ChunkedArray:
    """Labels as they are, or the place of the largest score in each row."""
    if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind == "f":
        values = np.where(np.isnan(values).any(axis=1), np.nan, values.argmax(axis=1))
    if values.ndim == 0 or values.size != len(values) or values.dtype.kind not in "biufUS":
        raise InputError(f"it holds {values.dtype.name} {values.shape}, not labels.")
    return pa.chunked_array([values.ravel().astype(values.dtype.newbyteorder("="))])


def from_table(
    read: Callable[[ReadSettings], Table],
    rows: int,
    column: str | None,
    beside: pa.Table | None,
    notes: list[str],
) -> pa.ChunkedArray:
    lines = None
    with suppress(InputError):  # a wider table has its say below
        lines = read(_AS_LINES)
    single = lines is not None and len(lines.names) == 1 and not lines.has_header
    if lines and single and not _SEVERAL_CELLS.fullmatch(lines.cells[0][-1].as_py().strip()):
        return _with_gaps(lines, rows)
    table = read(ReadSettings(hints=() if column is None else (column,)))
    match = None if beside is None else _match_ids(table, beside, column)
    others = [i for i in range(len(table.names)) if not match or i != match[0]]
    if column is not None:
        labels = table.cells.column(table.find(column, "column"))
    else:
        labels = table.cells.column(others[0]) if len(others) == 1 else _likeliest(table)
    if match is None:
        notes.append("Matched the labels to the rows by their order.")
        return labels
    key, order = match
    notes.append(
        f"Matched the labels to the rows by {table.names[key]!r}. "
        f"Rows with none: {order.null_count:,}."
    )
    return labels.take(order)


def _match_ids(table: Table, beside: pa.Table, column: str | None) -> tuple[int, pa.Array] | None:
    """A column of ids that both tables have, and for each row of `beside` its place in `table`."""
    headings = [heading.strip().casefold() for heading in beside.column_names]
    conflict, wanted = None, column and table.find(column, "column")
    for key, name in enumerate(table.names if table.has_header and len(table.names) > 1 else []):
        if name.casefold() in headings and key != wanted:
            ids = as_text(table.cells.column(key)).combine_chunks()
            own = as_text(beside.column(headings.index(name.casefold()))).combine_chunks()
            order, distinct = pc.index_in(own, ids), len(ids.unique())
            found = pc.count_distinct(order).as_py()
            if distinct == len(ids) and 2 * found > min(len(ids), len(beside)):
                return key, order
            if 2 * distinct > len(ids) and not ids.equals(own):  # then the order is no guide
                fault = "some repeat" if distinct < len(ids) else "few are spelt as in the data"
                conflict = conflict or f"its column {name!r} seems to hold ids, but {fault}."
        elif key != wanted and (twin := _reordered_in(beside, table.cells.column(key))):
            conflict = (
                conflict or f"its column {name!r} holds the data's {twin!r}, by another name."
            )
    if conflict:
        raise InputError(f"{conflict} Mend that, or remove that column to go by the rows' order.")
    return None


def _may_be_ids(cells: pa.ChunkedArray) -> bool:
    """By a sample: they all differ, and none is a decimal number."""
    sample = as_text(cells[:_SAMPLE_ROWS])
    decimals = pc.match_substring_regex(sample, r"^-?\d*[.,]\d")
    return len(sample.unique()) == len(sample) and not pc.any(decimals).as_py()


def _reordered_in(beside: pa.Table, cells: pa.ChunkedArray) -> str | None:
    """The heading of a column that has most of these ids, in another order."""
    if not _may_be_ids(cells):
        return None
    ids = as_text(cells).combine_chunks()
    for heading, column in zip(beside.column_names, beside.columns, strict=True):
        if _may_be_ids(sample := column[:_SAMPLE_ROWS]):
            places = pc.index_in(as_text(sample), ids).drop_null().to_numpy()
            if len(places) > 0.9 * len(sample) and (np.diff(places) < 0).any():
                return str(heading)
    return None


def _with_gaps(lines: Table, rows: int) -> pa.ChunkedArray:
    """One label a line. An empty line is an unknown label, so it keeps its place."""
    cells = [""] * lines.places[-1]
    for place, cell in zip(lines.places, lines.cells.column(0).to_pylist(), strict=True):
        cells[place - 1] = cell
    # A heading is a word that is not among the labels; the count alone could hide a short file.
    word = cells[0].strip() and not cells[0].strip().lstrip("-").isdigit()
    is_heading = bool(word) and cells.count(cells[0]) == 1
    if len(cells) < rows == lines.length - is_heading:  # the last labels are unknown
        cells += [""] * (lines.length - len(cells))
    if is_heading and len(cells) == rows:
        raise InputError(f"{cells[0]!r} looks like a heading, and {rows - 1:,} labels follow it.")
    headed = cells[0].strip() and len(cells) == rows + 1 and word
    return pa.chunked_array([cells[1:] if headed else cells], pa.string())


def _likeliest(table: Table) -> pa.ChunkedArray:
    """From rows of probabilities, the heading of each one's largest."""
    with suppress(InputError):
        columns = read_features(table, ReadSettings(), set())
        shares = np.column_stack(list(columns.values()))
        if len(columns) > 1 and np.allclose(shares.sum(axis=1), 1, atol=0.02):
            names = [table.names[i] if table.has_header else str(n) for n, i in enumerate(columns)]
            return pa.chunked_array([pa.array(names).take(shares.argmax(axis=1))])
    raise InputError(
        f"it has the columns {listing(table.names)}, which are not probabilities that sum to 1. "
        "Name the column that holds the labels."
    )
