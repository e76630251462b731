"""Tables: built from runs, then laid out for a page or flattened for a CSV file."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from kmeanslab.report.columns import Cell, cell, column, public
from kmeanslab.report.document import Table
from kmeanslab.report.measure import Measure
from kmeanslab.study.statistics import Interval, intervals, summarise

_NAMING = ("k", "corruption", "component", "components", "beta")  # numbers that name a row


class Layout(NamedTuple):
    """A table as text, which HTML, LaTeX and Markdown each set in their own way."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[Cell]]
    widths: list[int]  # in characters
    keys: int  # how many of the first columns name a row


def means(rows: pd.DataFrame, by: Sequence[str], values: Sequence[str]) -> pd.DataFrame:
    """A row for each group, with an `Interval` for each of the `values` that the rows have."""
    table = pd.DataFrame()
    for value in values:
        if value in rows and rows[value].notna().any():
            summary = summarise(rows, by, value)
            table[list(by)] = summary[list(by)]
            table[value] = intervals(summary)
    return table


def lay_out(table: Table) -> Layout:
    frame = table.frame
    shown = [table.columns.get(name) or column(name) for name in frame.columns]
    cells = [
        [cell(value, spec) for value in frame[name]]
        for name, (_, spec) in zip(frame.columns, shown, strict=True)
    ]
    for name, marks in {} if table.bold is None else table.bold.items():
        place = frame.columns.get_loc(name)
        marked = zip(cells[place], marks, strict=True)
        cells[place] = [each._replace(bold=bool(mark)) for each, mark in marked]
    headings = [heading for heading, _ in shown]
    numeric = [any(_is_number(value) for value in frame[name]) for name in frame.columns]
    naming = [name in _NAMING or not number for name, number in zip(frame, numeric, strict=True)]
    return Layout(
        headings,
        numeric,
        [list(row) for row in zip(*cells, strict=True)],
        [_width(*both) for both in zip(headings, cells, strict=True)],
        [*naming, False].index(False),
    )


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """Plain columns at full precision: an interval `x` becomes x, x_low and x_high."""
    flat: dict[str, Any] = {}
    for key, values in frame.items():
        name = key if public(key) in frame else public(key)
        if any(isinstance(value, Interval) for value in values):
            for index, suffix in enumerate(("", "_low", "_high")):
                flat[f"{name}{suffix}"] = [
                    value[index] if isinstance(value, Interval) else float("nan")
                    for value in values
                ]
        else:
            flat[name] = values.to_numpy()
    return pd.DataFrame(flat)


def best_of(frame: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """True for the best of each column, and for the values that print the same as it."""
    texts = frame.map(lambda value: cell(value, measure.format).text)
    best = measure.loss(measure.loss(frame).min())
    return (texts == best.map(lambda value: cell(value, measure.format).text)) & frame.notna()


def _width(heading: str, cells: list[Cell]) -> int:
    words = map(len, heading.split())
    return max([1, *words, *(max(len(text), len(bounds) * 4 // 5) for text, bounds, _ in cells)])


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Interval) and not isinstance(value, bool)
