"""A sheet of a workbook, read as cells of text."""

import datetime
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import listing, numbered
from kmeanslab.io.layout import Row, find_layout, trim
from kmeanslab.io.numbers import is_number
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.xlsx import check_sheet

_SAMPLE_ROWS = 200


class _Sheet(NamedTuple):
    grid: list[list[Any]]
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # first and last row and column, from 0
    unsaved: list[tuple[int, int]]  # formulas with no value


def read_excel(path: Path, settings: ReadSettings) -> Table:
    notes: list[str] = []
    try:
        with CalamineWorkbook.from_path(path) as book:
            grid, merged, unsaved = _choose_sheet(book, path, settings.sheet, notes)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, KeyError, SyntaxError) as error:
        raise InputError(
            f"it is not a workbook that can be read ({error}). If it opens in a spreadsheet, "
            "save it again as .xlsx, with no password."
        ) from error
    skipped = settings.skip_rows or 0
    sample = [
        Row(number, list(map(_as_text, cells)))
        for number, cells in enumerate(grid[skipped : skipped + _SAMPLE_ROWS], skipped + 1)
    ]
    layout = find_layout(sample, settings, "row")
    start = layout.body[0].place
    for (top, left), (bottom, _) in merged:
        if start - 1 <= top < len(grid) and left < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    columns = list(zip(*grid[start - 1 :], strict=True))
    headings = [*(layout.header or []), *[""] * len(columns)]
    used = [
        i
        for i, cells in enumerate(columns)
        if set(cells) != {""} or (layout.header and headings[i])
    ]
    cells = pa.table(
        [pa.array(map(_as_text, columns[i]), pa.string()) for i in used],
        names=[headings[i] for i in used] if layout.header else numbered(len(used)),
    )
    table = Table(
        cells,
        start + np.arange(len(cells)),
        notes=notes + layout.notes,
        has_header=layout.header is not None,
        may_group_with_points=True,
        typed=pa.table([_numbers_in(columns[i]) for i in used], names=cells.column_names),
    )
    table = trim(table, settings)
    rows, positions = set(table.places.tolist()), {column: i for i, column in enumerate(used)}
    for number, column in reversed(unsaved):
        if number + 1 in rows and column in positions:
            table.faults[positions[column]] = (
                f"row {number + 1}, column {table.names[positions[column]]!r} is a formula with no "
                "saved value. Recalculate and save it in a spreadsheet, or name it in `ignore`."
            )
    for name in filter(None, (settings.truth, *settings.hints)):
        position = table.find(name, "truth" if name == settings.truth else "hints")
        if _has_merged_rows_in_ods(path) and "" in table.cells.column(position).to_pylist():
            raise InputError(f"the gaps in {name!r} may be merged cells. Save it as .xlsx.")
    return table


def _has_merged_rows_in_ods(path: Path) -> bool:
    """Calamine cannot tell where they are."""
    if path.suffix.lower() != ".ods":
        return False
    with zipfile.ZipFile(path) as archive:
        return bool(re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")))


def _choose_sheet(book: CalamineWorkbook, path: Path, name: str | None, notes: list[str]) -> _Sheet:
    """The named sheet, or the only visible one that has rows of numbers."""

    def load(name: str) -> _Sheet:
        unsaved, has_merges = check_sheet(path, name), path.suffix.lower() != ".ods"
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        grid = sheet.to_python(skip_empty_area=False)
        return _Sheet(grid, sheet.merged_cell_ranges if has_merges else [], unsaved)

    if name is not None:
        if name not in book.sheet_names:
            raise InputError(f"it has no sheet {name!r}, only {listing(book.sheet_names, 30)}.")
        return load(name)
    sheets = {
        sheet.name: load(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }
    filled = [name for name, sheet in sheets.items() if sheet.grid]
    tables = [name for name in filled if _rows_with_numbers(sheets[name].grid) > 2] or filled
    if len(tables) > 1:
        raise InputError(f"the sheets {listing(tables, 30)} all hold tables. Set `sheet`.")
    if len(filled) > 1:
        notes.append(f"Read the sheet {tables[0]!r}, the only one with a table of numbers.")
    return sheets[tables[0]] if tables else _Sheet([], [], [])


def _rows_with_numbers(grid: list[list[Any]]) -> int:
    return sum(any(is_number(_as_text(cell)) for cell in row) for row in grid[:_SAMPLE_ROWS])


def _numbers_in(cells: tuple[Any, ...]) -> pa.Array:
    return pa.array([float(c) if type(c) in (int, float) else None for c in cells], pa.float64())


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
