"""Find the header among a table's first rows, and trim what surrounds the data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io.numbers import is_missing, is_number
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table, to_mask

_MOST_TITLE_ROWS = 50
_MOST_FOOTNOTES = 20
_MOST_HEADING_ROWS = 5
_JUDGED_COLUMNS = 100  # these tell a header from data as well as all would


@dataclass
class Row:
    place: int  # its line or row number
    cells: list[str]

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1].strip()), 0)

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Layout(NamedTuple):
    header: list[str] | None
    body: list[Row]  # the sample's rows of data
    notes: list[str]


def commonest(counts: list[int]) -> int:
    """The most frequent number, and the largest of those on a tie."""
    return max(Counter(counts).items(), key=lambda item: item[::-1])[0]


def last_rows(rows: list) -> list:
    """The end of a sample, which is past any title."""
    return rows[len(rows) // 2 :][-30:]


def numeric_columns(rows: list[Row]) -> list[int]:
    """The first columns that hold mostly numbers."""
    rows = last_rows(rows)
    numeric: list[int] = []
    for column in range(max(len(row.cells) for row in rows)):
        if len(numeric) == _JUDGED_COLUMNS:
            break
        cells = [row.at(column) for row in rows if not is_missing(row.at(column))]
        if cells and 2 * sum(map(is_number, cells)) >= len(cells):
            numeric.append(column)
    return numeric


def find_layout(sample: list[Row], settings: ReadSettings, unit: str) -> Layout:
    rows = [row for row in sample if row.filled]
    if not rows:
        raise InputError("it has no rows.")
    numeric = numeric_columns(rows)
    start = next((i for i, row in enumerate(rows) if row.filled > 1 or not row.at(0)), 0)
    named = heading_of_documents(rows, settings)
    may_stack = settings.header is not False and settings.text is None
    stacked = may_stack and _stacked_headings(rows[start:], numeric, unit)
    if named is not None:
        start = named
    elif not stacked:
        start = 0 if settings.skip_rows is not None else _count_titles(rows, numeric, settings)
    notes = [
        f"Left out {unit} {row.place} as a title: {' '.join(row.cells).strip()[:60]!r}."
        for row in rows[:start]
    ]
    if stacked:
        return stacked._replace(notes=notes + stacked.notes)
    first, *body = rows[start:]
    has_header = settings.header if named is None else True
    if has_header is None:
        has_header = _names_a_column(first, settings) or _is_header(first, body, numeric, unit)
    if not has_header:
        notes.append("There is no header, so the columns are called x1, x2 and so on.")
        return Layout(None, [first, *body], notes)
    if len(body) > 1 and len(numeric) > 1 and _is_units(body[0], numeric):
        notes.append(f"Left out {unit} {body.pop(0).place} as a second row of headings.")
    if not body:
        raise InputError("it has a header, but no rows under it.")
    return Layout(first.cells, body, notes)


def heading_of_documents(rows: list[Row], settings: ReadSettings) -> int | None:
    """The first of these rows that names the column `text`, which makes it the header."""
    if settings.text is None or settings.header is False or is_number(settings.text):
        return None
    name, top = settings.text.casefold(), enumerate(rows[:_MOST_TITLE_ROWS])
    return next((i for i, row in top if name in (c.strip().casefold() for c in row.cells)), None)


def _stacked_headings(rows: list[Row], numeric: list[int], unit: str) -> Layout | None:
    """Rows of headings above a row that names only the index, as pandas writes a MultiIndex."""
    top = rows[0]
    for count, row in enumerate(rows[2 : min(_MOST_HEADING_ROWS + 1, len(rows) - 1)], 2):
        width, columns = row.reach, range(row.reach, rows[count - 1].reach)
        values = [column for column in numeric if column >= width]
        if row.filled < width or not values or not top.at(width):
            continue
        levels = [[above.at(column) for column in columns] for above in rows[:count]]
        grouped = len(set(levels[0]) - {""}) < len(columns)
        wordy = not _words_and_numbers(rows[count - 1], values)[1]
        # Two of these three tell it from a plain header above a row that has no values.
        if all(levels[-1]) and grouped + wordy + (not top.at(0)) >= 2:
            # A workbook has a heading over several columns in the first of them only.
            spread = [list(accumulate(level, _own_or_left)) for level in levels]
            header = [*row.cells[:width], *map(" ".join, zip(*spread, strict=True))]
            note = f"Joined the headings in {unit}s {top.place} to {row.place}."
            return Layout(header, rows[count + 1 :], [note])
    return None


def _own_or_left(left: str, cell: str) -> str:
    return cell or left


def _words_and_numbers(row: Row, numeric: list[int]) -> tuple[list[str], list[str]]:
    """What a row holds in the numeric columns."""
    cells = [cell for column in numeric if not is_missing(cell := row.at(column))]
    return [c for c in cells if not is_number(c)], [c for c in cells if is_number(c)]


def _is_units(row: Row, numeric: list[int]) -> bool:
    words, numbers = _words_and_numbers(row, numeric)
    if not words and not numbers:  # dashes under the numbers' headings, and nothing else
        return {cell.strip() for cell in row.cells} - {""} == {"-"}
    is_alone = sum(not is_missing(cell) for cell in row.cells) == len(words)
    signs = not any(word.isalpha() for word in words)  # such as $ or (kg)
    return (
        (
            len(set(words)) > 1
            or (is_alone and (signs or len(words) == len(numeric) < len(row.cells)))
        )
        and not numbers
        and not any(word[0].isdigit() for word in words)
    )


def _names_a_column(row: Row, settings: ReadSettings) -> bool:
    named = {settings.id, settings.truth, *settings.hints, *settings.features, *settings.ignore}
    named.add(settings.weights)
    return any(cell.strip() in named and not is_number(cell) for cell in row.cells)


def _count_titles(rows: list[Row], numeric: list[int], settings: ReadSettings) -> int:
    """How many rows stand above the header, or above the data where there is none."""
    usual = commonest([row.filled for row in last_rows(rows)])
    start = 0
    for index, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        words, numbers = _words_and_numbers(row, numeric)
        if numbers and not words and row.filled >= usual and row.at(0)[:1] != "#":
            break  # the data has begun
        if _names_a_column(row, settings) and row.filled > 1:
            return index
        if index and len(words) > len(numbers):
            above = rows[start]
            repeats = len(set(filter(None, above.cells))) < above.filled
            set_apart = row.place > rows[index - 1].place + 1 or above.at(0)[:1] == "#"
            if row.filled > above.filled or (row.filled == above.filled and (set_apart or repeats)):
                start = index
    while start < len(rows) - 1 and _is_lone_title(rows[start], usual):
        start += 1
    return start


def _is_lone_title(row: Row, usual: int) -> bool:
    if row.at(0).startswith("#"):
        return row.filled != usual
    first = next(cell for cell in row.cells if cell.strip())
    # A header over a saved index and one column has one filled cell too, but not the first.
    over_index = usual == 2 and not row.at(0)
    return row.filled == 1 < usual and not over_index and not is_number(first)


def _is_header(first: Row, body: list[Row], numeric: list[int], unit: str) -> bool:
    if not numeric:
        return True
    words, numbers = _words_and_numbers(first, numeric)
    names = [word for word in words if not re.match(r"[-+.]?\d", word)]
    if len(words) > 1 + len(numbers) or (names and len(names) >= len(numbers)):
        return True
    if not words and not numbers:  # headings such as "NA", or a row of missing values
        return all(first.at(column) for column in numeric) and first.filled == len(set(first.cells))

    # Years, or the 0, 1, 2 that pandas writes, are headings that look like data.
    below = [_words_and_numbers(row, numeric)[1] for row in body[:20]]
    counting = _counts_up(numbers) and not any(map(_counts_up, below))
    years = bool(numbers) and all(map(_is_year, numbers)) and len(set(numbers)) == len(numbers)
    if years and body and not any(_is_year(cell) for cells in below for cell in cells[-1:]):
        return True
    fractions = any(not cell.lstrip("-").isdigit() for cells in below for cell in cells)
    if counting and (names or not first.at(0) or (numbers[0] == "0" and fractions)):
        return True
    signs = _signs_of_headings(first, body[:20], numeric)
    if signs > 1 and len(numeric) < first.filled:
        return True
    if names or (words and not numbers) or signs or (counting and numbers[0] == "0" and body):
        raise InputError(
            f"{unit} {first.place} could be a header or a row of data: "
            f"{', '.join(first.cells)[:80]!r}. Set `header`."
        )
    return False


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def _counts_up(cells: list[str]) -> bool:
    whole = len(cells) > 1 and all(cell.isdecimal() for cell in cells)
    return whole and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _signs_of_headings(row: Row, body: list[Row], numeric: list[int]) -> int:
    """In how many ways a first row's numbers are more like times or doses than like data."""
    values = np.array([[_plain_value(r.at(column)) for column in numeric] for r in [row, *body]])
    values = values[:, np.isfinite(values[0]) & np.isfinite(values[1:]).any(axis=0)]
    first, data = values[0], values[1:]
    if not 0 < len(first) == len(set(first)):
        return 0
    steps, data_steps = np.diff(first), np.diff(data)
    ordered = len(first) > 2 and ((steps > 0).all() or (steps < 0).all())
    labelled = 0 not in numeric
    low, high = np.nanmin(data, axis=0), np.nanmax(data, axis=0)
    outside = np.maximum(low - first, first - high) > 3 * (high - low)
    is_far = len(data) >= 5 and outside.mean() > 0.6
    is_rounder = not (first % 1).any() and (data[~np.isnan(data)] % 1 > 0).mean() > 0.7
    is_series = ordered and len(first) >= 4 - labelled and np.allclose(steps, steps[0])
    is_series = is_series and not np.isclose(data_steps, data_steps[:, :1]).all(axis=1).any()
    only_one_in_order = ordered and not (data_steps * steps > 0).all(axis=1).any()
    # "time" above g1, g2 and so on
    digits = [bool(re.search(r"\d", each.at(0))) for each in [row, *body]]
    odd_label = labelled and not digits[0] and all(digits[1:])
    return (
        int(is_rounder and (is_far or ordered))
        + int(ordered and (is_far or odd_label))
        + int(is_series or (only_one_in_order and len(first) >= 7))
    )


def _plain_value(cell: str) -> float:
    is_plain = re.fullmatch(r"-?\d*[.,]?\d+([eE][-+]?\d\d?)?", cell)
    return float(cell.replace(",", ".")) if is_plain else np.nan


def trim(table: Table, settings: ReadSettings) -> Table:
    """Leave out a table of text's empty rows, repeated headers and footnotes."""
    if settings.text is None or len(table.names) > 1:  # else they are empty documents
        table = table.without(_rows_equal_to(table.cells, [""] * len(table.names)))
    if table.has_header:
        repeated = _rows_equal_to(table.cells, table.headings)
        table = table.without(repeated, "the header again")
    footer = settings.skip_footer
    if footer is None:  # a document with no other cell beside it looks like a footnote
        footer = _count_footnotes(table) if settings.text is None else 0
    rows = len(table.places)
    return table.without(np.arange(rows) >= rows - footer, "a footer")


def _rows_equal_to(cells: pa.Table, values: list[str]) -> np.ndarray:
    rows = None
    for column, value in zip(cells.columns, values, strict=True):
        column = column if rows is None else column.take(rows)
        same = to_mask(pc.equal(pc.utf8_trim(column, " \t\u00a0\ufeff\x1a"), value.strip()))
        rows = np.flatnonzero(same) if rows is None else rows[same]
        if not len(rows):
            break
    mask = np.zeros(len(cells), bool)
    mask[rows] = True
    return mask


def _count_footnotes(table: Table) -> int:
    """The last rows that hold one cell of words and nothing else."""
    start = max(0, len(table.places) - _MOST_FOOTNOTES - 1)
    columns = [column.to_pylist() for column in table.cells.slice(start).columns]
    rows = [Row(0, list(cells)) for cells in zip(*columns, strict=True)]
    after_gap = np.cumsum(np.diff(table.places[start:]) > 1)
    count = 0
    while count < len(rows) - 1 and rows[-1 - count].filled == 1:
        count += 1
    if count == 0 or rows[-1 - count].filled == 1:
        return 0
    for index in range(len(rows) - 1, len(rows) - 1 - count, -1):
        text = "".join(rows[index].cells).strip()
        set_apart = after_gap[index - 1] > (after_gap[-1 - count] if count < len(after_gap) else 0)
        if is_number(text) or not (" " in text or text[0] == "#" or set_apart):
            return len(rows) - 1 - index
    return count
