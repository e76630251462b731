"""Labels that come in a file of their own, such as a classifier's output."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, listing, roles_of
from kmeanslab.io.features import read_features, read_known
from kmeanslab.io.identifiers import one_spelling
from kmeanslab.io.labels import to_labels
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.write import as_text

_AS_LINES = ReadSettings(header=False, skip_rows=0, skip_footer=0, delimiter=",")
_SAMPLE_ROWS = 1000
_SEVERAL_CELLS = re.compile(r".*[;|\t].*|[-+.\deE]+( +[-+.\deE]+)+")


class Match(NamedTuple):
    key: int  # the position of the ids among the labels' columns
    own_key: int  # and among the data's
    order: pa.Array  # for each row of the data, its place among the labels


@dataclass
class Earlier:
    """An earlier result whose rows are matched to a data set's by their ids."""

    ids: np.ndarray
    labels: np.ndarray
    values: dict[str, np.ndarray]  # of those of the data set's features that it has too
    #: For each row of the data set's file: its id, and its place among the earlier rows or -1.
    own_ids: np.ndarray
    places: np.ndarray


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
    on_match: Callable[[Table, pa.ChunkedArray, Match], None] | None = None,
) -> pa.ChunkedArray:
    """`on_match` hears of a table whose labels are matched by id."""
    lines = None
    with suppress(InputError):  # a wider table has its say below
        lines = read(_AS_LINES)
    single = lines is not None and len(lines.names) == 1 and not lines.has_header
    if lines and single and not _SEVERAL_CELLS.fullmatch(lines.cells[0][-1].as_py().strip()):
        return _with_gaps(lines, rows)
    table = read(ReadSettings(hints=() if column is None else (column,)))
    match = None if beside is None else _match_ids(table, beside, column)
    if column is None and {"cluster", "outlier"} <= set(table.names):  # an earlier result
        column = "cluster"
    others = [i for i in range(len(table.names)) if not match or i != match[0]]
    if column is not None:
        labels = table.column(table.find(column, "column"))
    else:
        labels = table.column(others[0]) if len(others) == 1 else _likeliest(table)
    if match is None:
        notes.append("Matched the labels to the rows by their order.")
        return labels
    key, _, order = match
    if on_match:
        on_match(table, labels, match)
    notes.append(
        f"Matched the labels to the rows by {table.names[key]!r}. "
        f"Rows with none: {order.null_count:,}."
    )
    return labels.take(order)


def as_earlier(dataset: Dataset, table: Table, labels: pa.ChunkedArray, match: Match) -> Earlier:
    values = {}
    for feature in dataset.features:
        with suppress(InputError):  # the labels may come without the columns that made them
            [(_, values[feature.name])] = read_known(table, ReadSettings(), [feature]).values()
    assert dataset.cells is not None
    ids, own = (
        _as_ids(cells).to_numpy(zero_copy_only=False)
        for cells in (table.column(match.key), dataset.cells.column(match.own_key))
    )
    return Earlier(
        ids, to_labels(labels, "", (), []), values, own, match.order.fill_null(-1).to_numpy()
    )


def _match_ids(table: Table, beside: pa.Table, column: str | None) -> Match | None:
    """A column of ids that both tables have."""
    id_heading, features = roles_of(beside)
    measured, headings = set(features), beside.column_names
    shared = {heading.strip().casefold(): i for i, heading in reversed(list(enumerate(headings)))}
    keys = [key for key in range(len(table.names)) if table.has_header and len(table.names) > 1]
    wanted = column and table.find(column, "column")
    # The user's own choice of ids settles the matter, if the labels come with it.
    chosen = [k for k in keys if table.names[k].casefold() == (id_heading or "").strip().casefold()]
    conflict = None
    for key in (key for key in chosen or keys if key != wanted):
        name, position = table.names[key], shared.get(table.names[key].casefold())
        if position is None:
            if not conflict and (twin := _reordered_in(beside, table.column(key))):
                conflict = f"{name!r} holds the data's {twin!r}, by another name"
            continue
        ids, own = _as_ids(table.column(key)), _as_ids(beside.column(position))
        order, distinct = pc.index_in(own, ids), len(ids.unique())
        found = pc.count_distinct(order).as_py()
        joins = distinct == len(ids) and 2 * found > min(len(ids), len(beside))
        if joins and (chosen or (headings[position] not in measured and _may_be_ids(ids))):
            return Match(key, position, order)
        in_order = joins and len(ids) == len(own) and (np.diff(order.drop_null()) > 0).all()
        if (chosen or 2 * distinct > len(ids)) and not (in_order or ids.equals(own) or conflict):
            if joins:
                conflict = f"{name!r} shows another order than the data's, but is not its `id`"
            elif distinct < len(ids):
                conflict = f"{name!r} seems to hold ids, but some repeat"
            else:
                share = "few are spelt as in" if found else "there are no ids in common with"
                conflict = f"{name!r} seems to hold ids, but {share} the data"
    if conflict:
        raise InputError(
            f"its column {conflict}. Mend that, or remove that column to go by the rows' order."
        )
    return None


def _as_ids(cells: pa.ChunkedArray) -> pa.Array:
    ids = pc.utf8_trim_whitespace(as_text(cells)).combine_chunks()
    if pc.any(pc.match_substring_regex(ids, r"^-?\d+([.,]|[eE]\+)")).as_py():
        return pa.array(one_spelling(ids.fill_null("").to_pylist()), pa.string())
    return ids


def _may_be_ids(ids: pa.Array) -> bool:
    """By a sample: they all differ, and none is a fraction."""
    sample = ids[:_SAMPLE_ROWS]
    fractions = pc.match_substring_regex(sample, r"^-?\d*[.,]\d+([eE].*)?$")
    return len(sample.unique()) == len(sample) and not pc.any(fractions).as_py()


def _reordered_in(beside: pa.Table, cells: pa.ChunkedArray) -> str | None:
    """The heading of a column that has most of these ids, in another order."""
    if not _may_be_ids(_as_ids(cells[:_SAMPLE_ROWS])):
        return None
    ids = _as_ids(cells)
    for heading, column in zip(beside.column_names, beside.columns, strict=True):
        if _may_be_ids(sample := _as_ids(column[:_SAMPLE_ROWS])):
            places = pc.index_in(sample, ids).drop_null().to_numpy()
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
    if len(cells) < rows == lines.line_count - is_heading:  # the last labels are unknown
        cells += [""] * (lines.line_count - len(cells))
    if is_heading and len(cells) == rows:
        raise InputError(f"{cells[0]!r} looks like a heading, and {rows - 1:,} labels follow it.")
    headed = cells[0].strip() and len(cells) == rows + 1 and word
    return pa.chunked_array([cells[1:] if headed else cells], pa.string())


def _likeliest(table: Table) -> pa.ChunkedArray:
    """From rows of probabilities, the heading of each one's largest."""
    with suppress(InputError):
        columns = read_features(table, ReadSettings(), set())
        shares = np.column_stack([values for _, values in columns.values()])
        if len(columns) > 1 and np.allclose(shares.sum(axis=1), 1, atol=0.02):
            names = [table.names[i] if table.has_header else str(n) for n, i in enumerate(columns)]
            return pa.chunked_array([pa.array(names).take(shares.argmax(axis=1))])
    raise InputError(
        f"it has the columns {listing(table.names)}, which are not probabilities that sum to 1. "
        "Name the column that holds the labels."
    )
