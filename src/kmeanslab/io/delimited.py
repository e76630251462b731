"""CSV, TSV and other delimited text, read as cells of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import numbered
from kmeanslab.io.layout import (
    Layout,
    Row,
    commonest,
    find_layout,
    heading_of_documents,
    last_rows,
    numeric_columns,
    trim,
)
from kmeanslab.io.numbers import is_missing, is_number
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.text import read_text
from kmeanslab.io.write import text_bytes

# In order of preference: a comma is last because it also serves inside numbers.
_DELIMITERS = "\t;|,"
_VECTOR = re.compile(r'\[(?<=[,;|\t\n"]\[) *-?\d[^\]]*\]')  # a cell such as [0.1 0.2]
_SAMPLE_LINES = 200
_FEW_COMMENTS = 3  # more could outnumber the rows by which the delimiter is found
_BATCH_CELLS = 1 << 19

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


class _Dialect(NamedTuple):
    delimiter: str
    runs: bool = False  # several delimiters in a row count as one
    padded: bool = False  # spaces stand between a delimiter and a quote

    def split(self, lines: Iterable[str], first: int, strict: bool = False) -> Iterator[Row]:
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        padded = self.padded or self.delimiter == " "
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=padded, strict=strict)
        place = first
        try:
            for cells in reader:
                yield Row(place, list(filter(None, cells)) if self.runs else cells)
                place = first + reader.line_num
        except csv.Error as error:
            raise InputError(f"line {place} has a stray or unclosed quote ({error}).") from error


def read_delimited(path: Path, settings: ReadSettings) -> Table:
    notes: list[str] = []
    content = read_text(path, settings.encoding, notes)
    first = 1 + (settings.skip_rows or 0)
    if settings.skip_rows is None and (comments := _count_comments(content)) > _FEW_COMMENTS:
        first = comments  # the last one stays, as it may be a header
        notes.append(f"Left out lines 1 to {first - 1:,}: comments.")
    lines = list(islice(_lines(content), first - 1, first - 1 + _SAMPLE_LINES))
    delimiter = settings.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's convention
        delimiter, lines, first = delimiter or declared[1], lines[1:], first + 1
    if not "".join(lines).strip():
        raise InputError("it has no rows.")
    if re.match(r"\s*(<[!?a-z]|\{\s*\"|\[\s*[\[{])", lines[0] + "".join(lines[1:2])) and (
        path.suffix.lower() not in (".csv", ".tsv") or lines[0].lstrip().lower()[:2] in ("<!", "<?")
    ):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV.")
    if settings.text is None:
        dialect = _find_dialect(lines, first, delimiter)
    else:
        dialect = _dialect_of_documents(lines, first, delimiter, settings)
    layout = find_layout(_sample(dialect, lines, first), settings, "line")
    headings, needed = _headings(layout, dialect, settings)

    start = layout.body[0].place
    body = io.BytesIO(content)
    offset = sum(map(len, islice(body, start - 1)))
    ragged: dict[int, int] = {}
    columns = _split_quickly(content, offset, dialect, len(headings), len(layout.body[0].cells))
    if columns is not None:
        places = start + np.arange(len(columns[0]))
    else:
        rows = dialect.split(islice(_lines(content), start - 1, None), start, strict=True)
        numeric = numeric_columns(layout.body)
        if numeric or settings.text is None:  # else a document's lines can't be told from rows
            rows = _without_stray_quotes(rows, dialect, needed, numeric)
        columns, places = _collect(rows, dialect, len(headings), needed, ragged, notes)

    table = Table(
        pa.table(columns, names=headings),
        places,
        "line",
        notes + layout.notes,
        has_header=layout.header is not None,
        may_group_with_points=dialect.delimiter == ";",
        line_count=content.count(b"\n") + (not content.endswith(b"\n")) if len(columns) == 1 else 0,
    )
    table = trim(table, settings)
    for line in table.places[np.isin(table.places, list(ragged))][:1]:
        raise InputError(
            f"line {line} has {ragged[line]} cells, where the table has {needed} columns. "
            "Is a cell missing, or is there a delimiter inside a cell that has no quotes?"
        )
    return table


def _lines(content: bytes) -> Iterator[str]:
    return map(bytes.decode, io.BytesIO(content))


def _count_comments(content: bytes) -> int:
    """How many lines at the top are comments. A cell such as #12 or #ff0000 starts none."""
    return sum(1 for _ in takewhile(re.compile(r"#[#\s]").match, _lines(content)))


def _sample(dialect: _Dialect, lines: list[str], first: int) -> list[Row]:
    rows = [row for row in dialect.split(lines, first) if row.filled]
    if dialect.delimiter in " \t" or any(row.at(0).startswith("# ") for row in rows[:50]):
        for index, row in enumerate(rows[:50]):  # NumPy writes its header as a comment
            if row.cells[0] == "#" and row.filled == rows[-1].filled + 1:
                rows[index] = Row(row.place, row.cells[1:])
            elif row.cells[0].startswith("# ") and 1 < row.filled == rows[-1].filled:
                row.cells[0] = row.cells[0][2:] if _all_numbers(rows[-1]) else row.cells[0]
    return rows


def _all_numbers(row: Row) -> bool:
    return all(is_number(cell) for cell in row.cells if cell.strip())


def _find_dialect(lines: list[str], first: int, delimiter: str | None) -> _Dialect:
    """The delimiter that gives numbers, and the same number of cells on the most lines."""
    text = "".join(lines)
    ranked: list[tuple[tuple[bool, bool, int], _Dialect]] = []
    spaces = [] if _VECTOR.search(text) else [" "]
    for mark in delimiter or [mark for mark in _DELIMITERS if mark in text] + spaces:
        dialect = _Dialect(mark, padded=f'{mark} "' in text)
        rows = [row for row in dialect.split(lines, first) if row.filled] or [Row(first, [])]
        data = [row for row in rows if row.filled > 1 and row.at(0)[:1] != "#"]
        uneven = len({len(row.cells) for row in data}) > 1
        if mark == "\t" and uneven and len({row.filled for row in data}) == 1:
            dialect = dialect._replace(runs=True)
        widths = [row.filled if dialect.runs else len(row.cells) for row in rows]
        width = commonest(last_rows(widths))
        regular = sum(width in (count, row.reach) for count, row in zip(widths, rows, strict=True))
        # Spaces inside cells such as "Store 12" give numbers too, but fit fewer of the lines.
        is_outdone = mark == " " and any(rank[2] == len(rows) > regular for rank, _ in ranked)
        if (width > 1 and not is_outdone) or delimiter:
            ranked.append(((bool(numeric_columns(rows)), mark != " ", regular), dialect))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else _Dialect(",")


def _dialect_of_documents(
    lines: list[str], first: int, delimiter: str | None, settings: ReadSettings
) -> _Dialect:
    """The delimiter that sets their heading apart. Marks and numbers inside them say nothing."""

    def rank(dialect: _Dialect) -> tuple[bool, bool, int]:
        rows = [row for row in dialect.split(lines, first) if row.filled] or [Row(first, [])]
        place = heading_of_documents(rows, settings)
        width = len(rows[place or 0].cells)
        return place is not None, width > 1, sum(len(row.cells) == width for row in rows)

    return max(map(_Dialect, delimiter or _DELIMITERS), key=rank)


def _headings(layout: Layout, dialect: _Dialect, settings: ReadSettings) -> tuple[list[str], int]:
    """The columns' headings, and how many cells a row must have."""
    reach = commonest([row.reach for row in layout.body])
    if layout.header is None:
        pairs = all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row.cells)) for row in layout.body)
        if pairs and reach == 2 and len(layout.notes) > 1 and not settings.delimiter:
            raise InputError(
                f"line {layout.body[0].place} could hold two numbers, or one with a decimal comma. "
                "Set `delimiter` to ',' for two, or to ';' for one."
            )
        return numbered(commonest([len(row.cells) for row in layout.body])), reach
    header = Row(0, layout.header)
    if reach == len(header.cells) + 1 and dialect.delimiter != ",":
        return ["", *header.cells], reach  # R writes no heading over the rows' names
    needed = max(header.reach, min(reach, len(header.cells)))
    return header.cells[:needed], needed


def _split_quickly(
    content: bytes, offset: int, dialect: _Dialect, width: int, cells_a_line: int
) -> list[pa.ChunkedArray] | None:
    """The columns, if each line is one row of the right width but for empty cells; else None."""
    spaced = dialect.delimiter == " " and any(gap in content for gap in (b"  ", b"\t", b"\n "))
    if dialect.runs or dialect.padded or spaced:
        return None
    names = numbered(max(width, cells_a_line))
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[offset:]),
            arrow_csv.ReadOptions(
                column_names=names, block_size=min(max(1 << 22, width << 14), 1 << 30)
            ),
            arrow_csv.ParseOptions(delimiter=dialect.delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow forgives a stray quote by swallowing the lines after it.
    lines = content.count(b"\n", offset) + (not content.endswith(b"\n"))
    beyond = any(
        len(text_bytes(part)) for column in cells.columns[width:] for part in column.chunks
    )
    return cells.columns[:width] if len(cells) == lines and not beyond else None


def _without_stray_quotes(
    rows: Iterator[Row], dialect: _Dialect, width: int, numeric: list[int]
) -> Iterator[Row]:
    """Two stray quotes make one cell of all the rows between them, and that is valid CSV."""
    for row in rows:
        for i, cell in enumerate(row.cells if "\n" in "".join(row.cells) else ()):
            if "\n" not in cell:
                continue
            # Dashes stand in for the quotes, which may have been whole cells.
            mark = None if dialect.delimiter == " " else dialect.delimiter
            first, *between, last = (line.split(mark) for line in f"-{cell}-".split("\n"))
            ends = [Row(0, row.cells[:i] + first), Row(0, last + row.cells[i + 1 :])]
            lines = ends + [line for line in (Row(0, cells) for cells in between) if line.filled]
            numbers = (line.at(column) for line in lines for column in numeric)
            if all(line.reach <= width <= len(line.cells) for line in lines) and all(
                is_number(number) or is_missing(number) for number in numbers
            ):
                raise InputError(
                    f"lines {row.place} and {row.place + len(between) + 1} have stray quotes, "
                    'which join the rows between them. Write a cell that is one quote as """".'
                )
        yield row


def _collect(
    rows: Iterator[Row],
    dialect: _Dialect,
    width: int,
    needed: int,
    ragged: dict[int, int],
    notes: list[str],
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Columns and line numbers from rows of any length. Those that don't fit go into `ragged`."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    places, comments = [], 0
    while batch := list(islice(rows, max(256, _BATCH_CELLS // width))):
        fitted = []
        for row in batch:
            cells = row.cells
            if len(cells) != width:
                if row.at(0).startswith("# ") or (row.filled == 1 and row.at(0).startswith("#")):
                    comments += 1
                    continue
                if dialect.delimiter == "\t" and row.filled == needed:
                    cells = [cell for cell in cells if cell.strip()]
                elif len(cells) < needed or row.reach > width:
                    ragged[row.place] = row.reach if len(cells) > width else len(cells)
                cells = cells[:width] + [""] * (width - len(cells))
            fitted.append(cells)
            places.append(row.place)
        for chunk, column in zip(chunks, zip(*fitted, strict=True), strict=False):
            chunk.append(pa.array(column, pa.string()))
    if comments:
        notes.append(f"Left out {comments:,} comment lines that start with #.")
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.array(places, np.int64)
