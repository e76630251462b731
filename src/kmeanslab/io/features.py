"""Choose a table's feature columns and parse them. Every column left out gets a note."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io import numbers
from kmeanslab.io.columns import ADVICE, Column, Parser
from kmeanslab.io.dataset import Feature, listing
from kmeanslab.io.identifiers import caution_about, kind_of_numbers
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table

MOSTLY = 0.5  # a row or column with more gaps than this is mostly empty
_MOST_CAUTIONS = 8


#: By a column's position: what it is, and its values, which are NaN where missing.
type Parsed = dict[int, tuple[Feature, np.ndarray]]


def missing_spellings(settings: ReadSettings) -> frozenset[str]:
    return numbers.MISSING | {str(value).strip().lower() for value in settings.missing_values}


def parse_columns(
    table: Table, settings: ReadSettings, columns: list[Column], features: list[Feature]
) -> list[tuple[np.ndarray, str | None]]:
    """Each column's values as its feature, and the first fault among them."""
    parser = Parser(table, settings, columns, missing_spellings(settings))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(parser.parse, columns, features))


def read_known(table: Table, settings: ReadSettings, features: list[Feature]) -> Parsed:
    """The given features, in their order, wherever the table has them."""
    positions = {feature.name: table.position_of(feature.name) for feature in features}
    if absent := [name for name, position in positions.items() if position is None]:
        raise InputError(
            f"it lacks the column{'s' * (len(absent) > 1)} {listing(absent)}, which the model "
            f"needs. Its columns are {listing(table.names, 30)}."
        )
    missing = missing_spellings(settings)
    columns = [Column(table, p, True, missing) for p in positions.values() if p is not None]
    features, found = [replace(feature) for feature in features], {}
    parsed = parse_columns(table, settings, columns, features)
    for column, feature, (values, fault) in zip(columns, features, parsed, strict=True):
        if fault:
            raise InputError(fault.replace(ADVICE, "Correct it, or list it in `missing_values`."))
        found[column.position] = feature, values
    return found


def read_others(table: Table, settings: ReadSettings, names: list[str]) -> Parsed:
    """Those of these columns that can describe a group of rows: not ids, names or free text."""
    found: Parsed = {}
    earlier, missing = _earlier_results(table.names), missing_spellings(settings)
    for position in map(table.names.index, names):
        if position in earlier or position in table.faults:
            continue
        column = Column(table, position, False, missing)
        feature, glance = Feature(column.name, column.kind), column.kind_at_a_glance()
        if glance == "a code with leading zeros":
            feature.kind = "category"
        if glance in ("an id", "empty") or (
            feature.kind == "category" and not column.has_few_levels()
        ):
            continue
        with suppress(InputError):  # a column that is not clustered must not stop the run
            [(values, fault)] = parse_columns(table, settings, [column], [feature])
            is_number = feature.kind == "number"
            if not (fault or (is_number and kind_of_numbers(column.heading, values, position))):
                found[position] = feature, values
    return found


def read_features(
    table: Table, settings: ReadSettings, taken: set[int], find_ids: bool = True
) -> Parsed:
    """Choose and parse the features. The positions in `taken` have other roles."""
    missing = missing_spellings(settings)
    columns, left_out = [], {}
    earlier = _earlier_results(table.names)
    for position, named in _candidates(table, settings, taken).items():
        column = Column(table, position, named, missing)
        kind = "an earlier result" if position in earlier else None
        kind = kind or column.kind_at_a_glance()
        if named or not kind or (settings.categories and _is_category_or_date(column, kind)):
            columns.append(column)
        elif column.heading or kind != "empty":
            left_out[position] = kind

    wanted = [Feature(column.name, _kind_of(column)) for column in columns]
    parsed = parse_columns(table, settings, columns, wanted)
    features, cautions = {}, []
    for column, feature, (values, fault) in zip(columns, wanted, parsed, strict=True):
        if feature.kind == "date" and not column.named and np.isnan(values).all():
            left_out[column.position] = "times"
            continue
        if len(feature.levels) > max(10, len(values) / 2):
            raise InputError(
                f"{column.name!r} is in `features`, but most of its cells differ, such as "
                f"{feature.levels[0][:20]!r}. It is neither numbers nor a category."
            )
        # The only numbers in a file are what it is about, unless their heading says otherwise.
        if find_ids and not column.named and feature.kind == "number":
            kind = kind_of_numbers(column.heading, values, column.position)
            if kind and (len(columns) > 1 or kind != "a row number"):
                left_out[column.position] = kind
                continue
        may_go = settings.missing == "auto" and not (column.named or fault)
        if may_go and (share := np.isnan(values).mean()) > MOSTLY:
            left_out[column.position] = f"{share:.0%} empty"
            continue
        if find_ids and not column.named and feature.kind == "number":
            last = column.position == len(table.names) - 1
            if caution := caution_about(values, column.position == 0, last):
                cautions.append((column.name, caution))
        if fault:
            raise InputError(fault)
        features[column.position] = feature, values

    table.notes += [
        f"{name!r} is clustered, though {why}." for name, why in cautions[:_MOST_CAUTIONS]
    ]
    if others := [name for name, _ in cautions[_MOST_CAUTIONS:]]:
        table.notes.append(f"Look at {listing(others)} for such reasons too.")
    kinds = [f"{table.names[position]!r} ({left_out[position]})" for position in sorted(left_out)]
    if not features:
        raise InputError(
            "it has no column of numbers to cluster"
            + (f": {', '.join(kinds[:12])}. " if kinds else ". ")
            + "Name columns in `features`, set `categories` or `text`, or check `delimiter`."
        )
    if kinds:
        table.notes.append(f"Not clustered: {', '.join(kinds)}.")
    for name, weight in settings.weights_by_column().items():
        for position, named in _expand(table, (name,), "column_weights").items():
            if position in features:
                features[position][0].weight = weight
            elif named:
                raise InputError(f"`column_weights` names {name!r}, which is not clustered.")
    return features


def _kind_of(column: Column) -> str:
    if column.kind == "yes_no" and not column.named:
        return "category"
    is_code = not column.named and column.kind_at_a_glance() == "a code with leading zeros"
    return "category" if is_code else column.kind


def _is_category_or_date(column: Column, glance: str) -> bool:
    if glance in ("an id", "empty", "an earlier result"):
        return False
    return column.dates or column.kind == "date" or column.has_few_levels()


def _earlier_results(names: list[str]) -> set[int]:
    """The positions of the columns that `kmeanslab cluster` writes after `cluster`."""
    starts = (i for i, name in enumerate(names) if re.fullmatch("cluster(_before)*", name))
    after = range(next(starts, len(names)), len(names))
    ours = {i for i in after if re.fullmatch("disagreement(_before)*|membership_.+", names[i])}
    for i in after:  # alone, each of these may be the user's own
        if re.fullmatch(
            "cluster,distance,outlier", ",".join(names[i : i + 3]).replace("_before", "")
        ):
            ours |= {i, i + 1, i + 2}
    return ours


def _expand(table: Table, names: tuple[str, ...], setting: str) -> dict[int, bool]:
    """The positions that names and patterns stand for, and whether each was named outright."""
    folded = {name.casefold() for name in table.names}

    def matching(name: str) -> list[int]:
        pattern = name.replace("[", "[[]").replace("?", "[?]")
        return [i for i, known in enumerate(table.names) if fnmatchcase(known, pattern)]

    found: dict[int, bool] = {}
    for name in map(str, names):
        # On a command line, one argument may list several: a,b,c*.
        is_one = name.casefold() in folded or ("*" in name and matching(name))
        for part in [name] if is_one else map(str.strip, name.split(",")):
            if "*" not in part or part in table.names:
                found[table.find(part, setting)] = True
            elif matches := matching(part):
                found = dict.fromkeys(matches, False) | found
            else:
                raise InputError(
                    f"`{setting}` has {part!r}, which matches none of {listing(table.names, 30)}."
                )
    return found


def _candidates(table: Table, settings: ReadSettings, taken: set[int]) -> dict[int, bool]:
    """The positions to consider, in the file's order, and whether each was asked for by name."""
    wanted = _expand(table, settings.features, "features")
    wanted = wanted or dict.fromkeys(range(len(table.names)), False)
    others = taken | _expand(table, settings.ignore, "ignore").keys()
    for position in others:
        if wanted.pop(position, False):
            raise InputError(
                f"{table.names[position]!r} is in `features`, but has another role too."
            )
    return dict(sorted(wanted.items()))
