"""Choose a table's feature columns and parse them. Every column left out gets a note."""

import re
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io import identifiers, numbers
from kmeanslab.io.columns import Column, Parser
from kmeanslab.io.dataset import listing
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table


def read_features(
    table: Table, settings: ReadSettings, taken: set[int], guess_ids: bool = True
) -> dict[int, np.ndarray]:
    """Each feature's values by its position, NaN where missing. `taken` have other roles."""
    missing = numbers.MISSING | {str(value).strip().lower() for value in settings.missing_values}
    columns, left_out = [], {}
    for position, named in _candidates(table, settings, taken).items():
        column = Column(table, position, named, missing)
        kind = "an earlier result" if _is_our_output(table.names, position) else None
        if named or not (kind := kind or column.kind_at_a_glance()):
            columns.append(column)
        elif column.heading or kind != "empty":
            left_out[position] = kind

    parser = Parser(table, settings, columns, missing)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parsed = list(pool.map(parser.parse, columns))
    features = {}
    for column, (values, fault) in zip(columns, parsed, strict=True):
        # The only numbers in a file are what it is about, unless their heading says otherwise.
        if guess_ids and not column.named:
            kind = identifiers.kind_of_numbers(column.heading, values, column.position)
            if kind and (len(columns) > 1 or kind != "a row number"):
                left_out[column.position] = kind
                continue
            if len(columns) > 1 and (doubt := identifiers.doubt_about(values, column.position)):
                raise InputError(
                    f"the column {column.name!r} has {doubt}. If so, name "
                    "it in `id` or `ignore`. If not, set `features` to it and '*' (the rest)."
                )
            last = column.position == len(table.names) - 1
            if caution := identifiers.caution_about(values, column.position == 0, last):
                table.notes.append(f"{column.name!r} is clustered, though {caution}.")
        if fault:
            raise InputError(fault)
        features[column.position] = values

    kinds = [f"{table.names[position]!r} ({left_out[position]})" for position in sorted(left_out)]
    if not features:
        raise InputError(
            "it has no column of numbers to cluster"
            + (f": {', '.join(kinds[:12])}. " if kinds else ". ")
            + "Name columns in `features`, or check `delimiter`."
        )
    if kinds:
        table.notes.append(f"Not clustered: {', '.join(kinds)}.")
    return features


def _is_our_output(names: list[str], position: int) -> bool:
    """Whether it is one of the columns that `kmeanslab cluster` writes after `cluster`."""
    if not re.fullmatch("disagreement(_before)*|membership_.+", names[position]):
        return False
    return any(re.fullmatch("cluster(_before)*", name) for name in names[:position])


def _candidates(table: Table, settings: ReadSettings, taken: set[int]) -> dict[int, bool]:
    """The positions to consider, in the file's order, and whether each was asked for by name."""

    def expand(names: tuple[str, ...], setting: str) -> dict[int, bool]:
        found: dict[int, bool] = {}
        for name in names:
            if "*" in str(name) and name not in table.names:
                pattern = name.replace("[", "[[]").replace("?", "[?]")
                matches = [i for i, known in enumerate(table.names) if fnmatchcase(known, pattern)]
                if not matches:
                    raise InputError(
                        f"`{setting}` has {name!r}, which matches none of "
                        f"{listing(table.names, 30)}."
                    )
                found = dict.fromkeys(matches, False) | found
            else:
                # On a command line, one argument may list several: a,b,c.
                known = any(str(name).casefold() == column.casefold() for column in table.names)
                parts = [name] if known else str(name).split(",")
                found |= {table.find(part, setting): True for part in parts}
        return found

    wanted = expand(settings.features, "features") or dict.fromkeys(range(len(table.names)), False)
    others = taken | expand(settings.ignore, "ignore").keys()
    for position in others:
        if wanted.pop(position, False):
            raise InputError(
                f"{table.names[position]!r} is in `features`, but has another role too."
            )
    return dict(sorted(wanted.items()))
