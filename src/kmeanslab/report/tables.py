"""Tables: built from runs, then laid out for a page or flattened for a CSV file."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from kmeanslab.report.columns import Cell, cell, column
from kmeanslab.study.statistics import Interval, intervals, summarise


class Layout(NamedTuple):
    """A table as text, which HTML, LaTeX and Markdown each set in their own way."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[Cell]]


def means(rows: pd.DataFrame, by: Sequence[str], values: Sequence[str]) -> pd.DataFrame:
    """A row for each group, with an `Interval` for each of the `values` that the rows have."""
    table = pd.DataFrame()
    for value in values:
        if rows[value].notna().any():
            summary = summarise(rows, by, value)
            table[list(by)] = summary[list(by)]
            table[value] = intervals(summary)
    return table


def lay_out(frame: pd.DataFrame) -> Layout:
    shown = [column(name) for name in frame.columns]
    return Layout(
        [heading for heading, _ in shown],
        [any(_is_number(value) for value in frame[name]) for name in frame.columns],
        [
            [cell(value, spec) for value, (_, spec) in zip(row, shown, strict=True)]
            for row in frame.itertuples(index=False)
        ],
    )


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """Plain columns at full precision: an interval `x` becomes x, x_low and x_high."""
    flat: dict[str, Any] = {}
    for name, values in frame.items():
        if any(isinstance(value, Interval) for value in values):
            for index, suffix in enumerate(("", "_low", "_high")):
                flat[f"{name}{suffix}"] = [
                    value[index] if isinstance(value, Interval) else float("nan")
                    for value in values
                ]
        else:
            flat[str(name)] = values.to_numpy()
    return pd.DataFrame(flat)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Interval) and not isinstance(value, bool)
