"""Turn a table into features, ids, truth and hints."""

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.io.categories import UNSEEN
from kmeanslab.io.dataset import Dataset, Feature, with_roles
from kmeanslab.io.features import MOSTLY, read_features, read_known
from kmeanslab.io.labels import to_labels
from kmeanslab.io.memory import require_memory
from kmeanslab.io.missing import fill_value
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table
from kmeanslab.io.totals import find_totals
from kmeanslab.io.write import as_text
lazy from kmeanslab.io.documents import read_documents

_BLOCK_CELLS = 1 << 16


def to_dataset(
    table: Table,
    settings: ReadSettings,
    is_matrix: bool = False,
    known: list[Feature] | None = None,
) -> Dataset:
    """A matrix of numbers has no ids or totals to look out for.

    With `known`, those features are read as they were for a model, and no others.
    """
    if not len(table.places):
        raise InputError("it has no rows.")
    named = [("id", settings.id), ("truth", settings.truth), ("weights", settings.weights)]
    named += [("hints", name) for name in settings.hints]
    roles = {name: table.find(name, role) for role, name in named if name is not None}
    if settings.text is not None or (known and known[0].kind == "text"):
        asked = None if settings.text is None else table.find(settings.text, "text")
        dataset, unused, position = read_documents(table, asked, known[0] if known else None)
        positions = [position]
    else:
        dataset, unused, positions = _read_numbers(table, settings, named, roles, is_matrix, known)
    rows = np.flatnonzero(~unused) if unused.any() else slice(None)

    def labels(name: str) -> np.ndarray:
        column = table.column(roles[name])
        column = column.take(rows) if unused.any() else column
        return to_labels(column, table.names[roles[name]], settings.missing_values, table.notes)

    if settings.weights is not None:
        dataset.weights = _row_weights(table, settings, roles[settings.weights], unused)[rows]
    id_heading = None if settings.id is None else table.headings[roles[settings.id]]
    dataset.cells = with_roles(table.cells, id_heading, [table.headings[i] for i in positions])
    dataset.places = table.places[rows]
    dataset.kept = ~unused if unused.any() else None
    dataset.hints = {name: labels(name) for name in settings.hints}
    if settings.truth is not None:
        dataset.truth = labels(settings.truth)
    if settings.id is not None:
        dataset.ids = as_text(table.column(roles[settings.id])).fill_null("").to_numpy()[rows]
    return dataset


def _read_numbers(
    table: Table,
    settings: ReadSettings,
    named: list[tuple[str, str | None]],
    roles: dict[str, int],
    is_matrix: bool,
    known: list[Feature] | None,
) -> tuple[Dataset, np.ndarray, list[int]]:
    """The rows that can be used, the mask of those that can't, and the features' positions."""
    require_memory(16 * len(table.places) * len(table.names), "reading its numbers")
    if known is None:
        # A column of weights may be a feature too, if it is named as one.
        asked = {part.strip() for names in settings.features for part in str(names).split(",")}
        taken = {
            roles[name] for role, name in named if name and (role != "weights" or name not in asked)
        }
        parsed = read_features(table, settings, taken, find_ids=not is_matrix)
    else:
        parsed = read_known(table, settings, known)
    features = [feature for feature, _ in parsed.values()]
    numbers = {at: values for at, (feature, values) in parsed.items() if feature.kind == "number"}

    unused = np.zeros(len(table.places), bool)
    if not is_matrix and settings.skip_footer is None:
        unused = find_totals(table, numbers)
        if unused.any():
            table.notes.append(f"Not clustered: {table.name_rows(unused)} (totals).")
    X = _stack([values for _, values in parsed.values()])
    unused = _unusable_rows(X, unused, table, list(parsed), settings.missing)
    names = [feature.name for feature in features]
    dataset = Dataset(
        X[~unused] if unused.any() else X, names, notes=table.notes, features=features
    )
    dataset.table = None if is_matrix else table
    _fill_gaps(dataset, settings.missing)
    return dataset, unused, list(parsed)


def _stack(columns: list[np.ndarray]) -> np.ndarray:
    """Columns side by side, a block at a time so that the writes stay in the cache."""
    X = np.empty((len(columns[0]), len(columns)))
    step = max(256, _BLOCK_CELLS // len(columns))
    for start in range(0, len(X), step):
        X[start : start + step] = np.array([column[start : start + step] for column in columns]).T
    return X


def _row_weights(
    table: Table, settings: ReadSettings, position: int, unused: np.ndarray
) -> np.ndarray:
    [(_, weights)] = read_known(table, settings, [Feature(table.names[position])]).values()
    if (wrong := ~(weights >= 0) & ~unused).any():
        where = table.where(int(wrong.argmax()), position)
        raise InputError(f"{where} is empty or negative. `weights` must be numbers from 0.")
    if not weights[~unused].any():
        raise InputError("all `weights` are 0.")
    return weights


def _unusable_rows(
    X: np.ndarray, unused: np.ndarray, table: Table, positions: list[int], rule: str
) -> np.ndarray:
    """The mask `unused`, with the rows added that the rule for gaps leaves out."""
    gaps = np.isnan(X)
    gaps[unused] = False
    if not (count := np.count_nonzero(gaps)):
        return unused
    if rule == "error":
        row, column = np.unravel_index(gaps.argmax(), gaps.shape)
        more = f" ({count:,} are missing in all)" if count > 1 else ""
        raise InputError(
            f"{table.where(int(row), positions[column])} has no value{more}. Set `missing` to "
            "auto, drop (the row), mean or median (to fill in), or name the column in `ignore`."
        )
    if rule == "auto":
        dropped, why = gaps.mean(axis=1) > MOSTLY, "mostly empty"
    else:  # a row with no value at all would be filled to the very middle, and say nothing
        dropped, why = gaps.any(axis=1) if rule == "drop" else gaps.all(axis=1), "missing values"
    if dropped.any():
        table.notes.append(f"Not clustered: {table.name_rows(dropped)} ({why}).")
    if (unused | dropped).all():
        raise InputError("no row is left, as each has missing values. Try `missing` median.")
    return unused | dropped


def _fill_gaps(dataset: Dataset, rule: str) -> None:
    """Fill each gap as its feature says, or else by the rule. Count gaps and unseen levels."""
    rule = "mean" if rule == "mean" else "median"
    has_gaps, source = np.isnan(dataset.X).any(axis=0), f"their column's {rule}"
    for column, feature, incomplete in zip(dataset.X.T, dataset.features, has_gaps, strict=True):
        if feature.kind == "category" and (unseen := np.count_nonzero(column == UNSEEN)):
            dataset.unseen[feature.name] = int(unseen)
        if not incomplete:
            continue
        absent = np.isnan(column)
        if feature.fill is not None:
            source = "the model's usual values"
        elif feature.kind == "category":
            feature.fill = UNSEEN
        else:
            feature.fill = fill_value(column, rule)
        column[absent], dataset.gaps[feature.name] = feature.fill, int(absent.sum())
    categories = {feature.name for feature in dataset.features if feature.kind == "category"}
    numbers = {name: count for name, count in dataset.gaps.items() if name not in categories}
    levels = {name: count for name, count in dataset.gaps.items() if name in categories}
    for what, counts in [
        (f"Missing values filled with {source}", numbers),
        ("Missing categories, which favour no segment", levels),
        ("Unseen categories, which favour no segment", dataset.unseen),
    ]:
        if counts:
            each = ", ".join(f"{count:,} in {name!r}" for name, count in [*counts.items()][:8])
            more = " and others" * (len(counts) > 8)
            dataset.notes.append(f"{what}: {sum(counts.values()):,} ({each}{more}).")
