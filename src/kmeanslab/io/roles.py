"""Turn a table into features, ids, truth and hints."""

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, with_roles
from kmeanslab.io.features import read_features
from kmeanslab.io.labels import to_labels
from kmeanslab.io.memory import require_memory
from kmeanslab.io.missing import fill_missing
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.totals import find_totals
from kmeanslab.io.write import as_text

_BLOCK_CELLS = 1 << 16


def to_dataset(table: Table, settings: ReadSettings, is_matrix: bool = False) -> Dataset:
    """A matrix of numbers has no ids or totals to look out for."""
    if not len(table.places):
        raise InputError("it has no rows.")
    named = [("id", settings.id), ("truth", settings.truth)]
    named += [("hints", name) for name in settings.hints]
    roles = {name: table.find(name, role) for role, name in named if name is not None}
    require_memory(16 * len(table.places) * len(table.names), "reading its numbers")
    features = read_features(table, settings, set(roles.values()), find_ids=not is_matrix)

    unused = np.zeros(len(table.places), bool)
    if not is_matrix and settings.skip_footer is None:
        unused = find_totals(table, features)
        if unused.any():
            table.notes.append(f"Not clustered: {table.name_rows(unused)} (totals).")
    X = _stack(list(features.values()))
    X, unused = _settle_gaps(X, unused, table, list(features), settings.missing)
    rows = np.flatnonzero(~unused) if unused.any() else slice(None)

    def labels(name: str) -> np.ndarray:
        column = table.column(roles[name])
        column = column.take(rows) if unused.any() else column
        return to_labels(column, table.names[roles[name]], settings.missing_values, table.notes)

    dataset = Dataset(X, [table.names[position] for position in features], notes=table.notes)
    id_heading = None if settings.id is None else table.headings[roles[settings.id]]
    dataset.cells = with_roles(table.cells, id_heading, [table.headings[i] for i in features])
    dataset.places = table.places[rows]
    dataset.kept = ~unused if unused.any() else None
    dataset.hints = {name: labels(name) for name in settings.hints}
    if settings.truth is not None:
        dataset.truth = labels(settings.truth)
    if settings.id is not None:
        dataset.ids = as_text(table.column(roles[settings.id])).fill_null("").to_numpy()[rows]
    return dataset


def _stack(columns: list[np.ndarray]) -> np.ndarray:
    """Columns side by side, a block at a time so that the writes stay in the cache."""
    X = np.empty((len(columns[0]), len(columns)))
    step = max(256, _BLOCK_CELLS // len(columns))
    for start in range(0, len(X), step):
        X[start : start + step] = np.array([column[start : start + step] for column in columns]).T
    return X


def _settle_gaps(
    X: np.ndarray, unused: np.ndarray, table: Table, positions: list[int], rule: str
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to cluster, with no gap left, and the mask of those that are not among them."""
    gaps = np.isnan(X)
    gaps[unused] = False
    if count := np.count_nonzero(gaps):
        if rule == "error":
            row, column = np.unravel_index(gaps.argmax(), gaps.shape)
            more = f" ({count:,} are missing in all)" if count > 1 else ""
            raise InputError(
                f"{table.where(int(row), positions[column])} has no value{more}. Set `missing` to "
                "drop (the row), mean or median (to fill in), or name the column in `ignore`."
            )
        # A row with no value at all would be filled to the very middle, and say nothing.
        dropped = gaps.any(axis=1) if rule == "drop" else gaps.all(axis=1)
        if dropped.any():
            unused = unused | dropped
            table.notes.append(f"Not clustered: {table.name_rows(dropped)} (missing values).")
        if unused.all():
            raise InputError("no row is left, as each has a missing value. Try `missing` median.")
    X = X[~unused] if unused.any() else X
    if count and (filled := np.count_nonzero(gaps[~unused])):
        table.notes.append(f"Missing values filled with their column's {rule}: {filled:,}.")
        X = fill_missing(X, rule)
    return X, unused
