"""A sheet of a workbook, read as cells of text."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import listing, numbered
from kmeanslab.io.layout import Row, find_layout, trim
from kmeanslab.io.memory import require_memory
from kmeanslab.io.numbers import is_number
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table

_SAMPLE_ROWS = 200


def read_excel(path: Path, settings: ReadSettings) -> Table:
    notes: list[str] = []
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            grid = _choose_sheet(book, settings.sheet, notes)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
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
    columns = list(zip(*grid[start - 1 :], strict=True))
    headings = layout.header or numbered(len(columns))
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
    return trim(table, settings)


def _check_size(path: Path) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away can take all memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        require_memory(4 * sum(part.file_size for part in archive.filelist), "reading it")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as sheet:
                    extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
                if extent:
                    width = sum(26**i * (c - 64) for i, c in enumerate(reversed(extent[1])))
                    require_memory(
                        48 * width * int(extent[2]),
                        f"a sheet that reaches to cell {extent[1].decode()}{extent[2].decode()}",
                        "Delete the rows and columns beyond the table.",
                    )


def _choose_sheet(book: CalamineWorkbook, name: str | None, notes: list[str]) -> list[list[Any]]:
    """The named sheet's cells, or those of the only visible sheet that has rows of numbers."""

    def cells(sheet: str) -> list[list[Any]]:
        return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
            skip_empty_area=False
        )

    if name is not None:
        if name not in book.sheet_names:
            raise InputError(f"it has no sheet {name!r}, only {listing(book.sheet_names, 30)}.")
        return cells(name)
    grids = {
        sheet.name: cells(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }
    filled = [sheet for sheet, grid in grids.items() if grid]
    tables = [sheet for sheet in filled if _rows_with_numbers(grids[sheet]) > 2] or filled
    if len(tables) > 1:
        raise InputError(f"the sheets {listing(tables, 30)} all hold tables. Set `sheet`.")
    if len(filled) > 1:
        notes.append(f"Read the sheet {tables[0]!r}, the only one with a table of numbers.")
    return grids[tables[0]] if tables else []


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
