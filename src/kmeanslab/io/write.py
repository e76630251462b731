"""The one CSV writer. Its files are safe to open in a spreadsheet."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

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
        columns = pa.table([to_arrow(c) for _, c in named], names=[str(n) for n, _ in named])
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


def to_arrow(column: Any) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except pa.ArrowInvalid, pa.ArrowTypeError:  # mixed types
        return pa.array([None if cell is None or cell != cell else str(cell) for cell in column])


def _lines(columns: list[pa.Array]) -> pa.Buffer:
    """A batch as CSV. Arrow quotes all text or none, so it is none wherever that is safe."""
    fields, quoted = [], False
    for column in columns:
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            fields.append(_nan_to_null(column))
            continue
        text = as_text(column)
        content = text_bytes(text).to_pybytes()  # one look spares most columns the patterns
        fields.append(_escape(text) if any(sign in content for sign in b"=+-@\t\r") else text)
        # Semicolons and tabs too: a spreadsheet may split on them, and find a formula behind.
        quoted = quoted or any(sign in content for sign in b'"\r\n\t;,')
    if len(fields) == 1 and "" in (text := as_text(fields[0]).fill_null("")).to_pylist():
        fields, quoted = [text], True  # readers would skip an empty line
    options = csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    lines = pa.BufferOutputStream()
    csv.write_csv(pa.table(fields, names=[""] * len(fields)), lines, options)
    return lines.getvalue()


def _escape(text: pa.Array) -> pa.Array:
    formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _SIGNED_NUMBER)
    )
    return pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)


def _nan_to_null(column: pa.Array) -> pa.Array:
    if not pa.types.is_floating(column.type):
        return column
    column = column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
    return pc.if_else(pc.is_nan(column), None, column)


def as_text(column: pa.Array) -> pa.Array:
    """Any column as strings; NaN becomes null."""
    if pa.types.is_duration(column.type):  # Arrow would give a bare count of some unit
        return pa.array(column.to_pandas().astype("string"), pa.string())
    try:
        return _nan_to_null(column).cast(pa.string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records, raw bytes
        return pa.array([None if c is None else str(c) for c in column.to_pylist()], pa.string())


def text_bytes(text: pa.Array) -> pa.Buffer:
    """All of a string array's cells, end to end."""
    _, offsets, data = text.buffers()
    if not len(text) or data is None:
        return pa.py_buffer(b"")
    ends = np.frombuffer(offsets, np.int32, text.offset + len(text) + 1)
    return data[int(ends[text.offset]) : int(ends[-1])]
