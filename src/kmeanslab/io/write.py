"""The one CSV writer. Its files are safe to open in a spreadsheet."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.io.atomic import writing

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed number, also with separators, a unit sign or an exponent, is not run; nor is a lone dash.
_SIGNED_NUMBER = (
    r"^ *([+\-]([$€£]?[0-9.,][0-9.,' \x{a0}\x{202f}]*([eE][+\-]?[0-9]+)? ?[%$€£]?)?|-inf) *$"
)
_BATCH_ROWS = 1 << 16


def write_csv(path: str | os.PathLike[str], columns: Any) -> None:
    """Write a dict of columns, a data frame or an Arrow table, as UTF-8. NaN and None are empty.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    if not isinstance(columns, pa.Table):
        named = list(columns.items())
        columns = pa.table([_to_arrow(c) for _, c in named], names=[str(n) for n, _ in named])
    batches = (batch.columns for batch in columns.to_batches(_BATCH_ROWS))
    write_batches(path, columns.column_names, batches)


def write_batches(
    path: str | os.PathLike[str], names: list[str], batches: Iterable[list[pa.Array]]
) -> None:
    """As `write_csv`, for rows that are made a batch of columns at a time."""
    threads = pa.cpu_count()
    with writing(path) as partial, partial.open("wb") as file, ThreadPoolExecutor(threads) as pool:
        file.write(_lines([pa.array([name]) for name in names]))
        pending: deque[Future[pa.Buffer]] = deque()
        for batch in batches:
            pending.append(pool.submit(_lines, batch))
            if len(pending) > threads:
                file.write(pending.popleft().result())
        for lines in pending:
            file.write(lines.result())


def _to_arrow(column: Any) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # mixed types
        return pa.array([None if cell is None or cell != cell else str(cell) for cell in column])


def _lines(columns: list[pa.Array]) -> pa.Buffer:
    # Arrow's own writer quotes all text or none, and would turn 12.5 into "12.5".
    cells = [_as_field(column) for column in columns]
    if len(cells) == 1:  # an empty line would be skipped by readers
        cells = [pc.replace_substring_regex(cells[0], "^$", '""')]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "")
    return text_bytes(pc.binary_join_element_wise(*cells, ","))


def _as_field(column: pa.Array) -> pa.Array:
    text = as_text(column).fill_null("")
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return text
    # One look at the bytes spares most columns the patterns.
    content = text_bytes(text).to_pybytes()
    if not content.translate(None, b"0123456789."):
        return text
    if any(sign in content for sign in b"=+-@\t\r"):
        formula = pc.and_not(
            pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _SIGNED_NUMBER)
        )
        text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    # Semicolons and tabs too: a spreadsheet may split on them, and would find a formula behind.
    special = '"\r\n\t;,'
    if any(sign in content for sign in special.encode()):
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(pc.match_substring_regex(text, f"[{special}]"), quoted, text)
    return text


def as_text(column: pa.Array) -> pa.Array:
    """Any column as strings; NaN becomes null."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records, raw bytes
        return pa.array([None if c is None else str(c) for c in column.to_pylist()], pa.string())


def text_bytes(text: pa.Array) -> pa.Buffer:
    """All of a string array's cells, end to end."""
    _, offsets, data = text.buffers()
    if not len(text) or data is None:
        return pa.py_buffer(b"")
    ends = np.frombuffer(offsets, np.int32, text.offset + len(text) + 1)
    return data[int(ends[text.offset]) : int(ends[-1])]
