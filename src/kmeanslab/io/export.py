"""Write rows as CSV, xlsx or Parquet. Text stays text in each."""

import math
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy import xlsxwriter
lazy from pyarrow import parquet

from kmeanslab.errors import InputError
from kmeanslab.io.write import as_text, write_batches

_SHEET = (1_048_575, 16_384)  # rows under the header, and columns
_LONGEST_CELL = 32_767
# No leading zero or plus, and no more digits than a spreadsheet keeps: 007 and long ids are text.
_PLAIN_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?)?$"


def check_fits(form: str, rows: int, columns: int) -> None:
    if form == "xlsx" and (rows > _SHEET[0] or columns > _SHEET[1]):
        raise InputError(
            f"A sheet holds {_SHEET[0]:,} rows and {_SHEET[1]:,} columns, too few for {rows:,} "
            f"and {columns:,}. Set `format` to csv or parquet."
        )


def with_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of text as numbers, if all of its filled cells are plainly that."""
    if not pa.types.is_string(column.type):
        return column
    text = pc.utf8_trim_whitespace(column)
    if pc.all(pc.match_substring_regex(text, _PLAIN_NUMBER)).as_py():
        for kind in pa.int64(), pa.float64():
            with suppress(pa.ArrowInvalid):
                return pc.if_else(pc.equal(text, ""), None, text).cast(kind)
    return column


def write_rows(path: Path, names: list[str], batches: Iterable[list[pa.Array]]) -> None:
    """The format follows the extension."""
    writers = {".csv": write_batches, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
    writers[path.suffix](path, names, batches)


def _write_parquet(path: Path, names: list[str], batches: Iterable[list[pa.Array]]) -> None:
    with ExitStack() as stack:
        writer = None
        for batch in batches:
            table = pa.table(batch, names=names)
            writer = writer or stack.enter_context(parquet.ParquetWriter(path, table.schema))
            writer.write_table(table)


def _write_xlsx(path: Path, names: list[str], batches: Iterable[list[pa.Array]]) -> None:
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)

        # XlsxWriter takes any text of this shape for its own markup, unless it comes in parts.
        def write_text(
            sheet: xlsxwriter.worksheet.Worksheet, row: int, column: int, text: str, *_: object
        ) -> int:
            if len(text) > _LONGEST_CELL:
                raise InputError(
                    f"Row {row:,} has a text too long for a sheet. Set `format` to csv."
                )
            if text.startswith("<r>") and text.endswith("</r>"):
                return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
            return sheet.write_string(row, column, text) if text else 0

        sheet.add_write_handler(str, write_text)  # or it would look for formulas and links
        sheet.write_row(0, 0, names)
        rows = (row for batch in batches for row in zip(*map(_sheet_cells, batch), strict=True))
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)


def _sheet_cells(column: pa.Array) -> list:
    kind = column.type
    if pa.types.is_floating(kind):
        return [
            c if c is None or math.isfinite(c) else None if c != c else str(c)
            for c in column.to_pylist()
        ]
    if pa.types.is_integer(kind):
        return [c if c is None or abs(c) < 10**15 else str(c) for c in column.to_pylist()]
    if pa.types.is_date32(kind) and pc.all(pc.greater(pc.year(column), 1900)).as_py():
        with suppress(OverflowError, ValueError):
            return column.to_pylist()
    return (column if pa.types.is_boolean(kind) else as_text(column)).to_pylist()
