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

_MOST_CAUTIONS = 8


def read_features(
    table: Table, settings: ReadSettings, taken: set[int], find_ids: bool = True
) -> dict[int, np.ndarray]:
    """Each feature's values by its position, NaN where missing. `taken` have other roles."""
    missing = numbers.MISSING | {str(value).strip().lower() for value in settings.missing_values}
    columns, left_out = [], {}
    earlier = _earlier_results(table.names)
    for position, named in _candidates(table, settings, taken).items():
        column = Column(table, position, named, missing)
        kind = "an earlier result" if position in earlier else None
        if named or not (kind := kind or column.kind_at_a_glance()):
            columns.append(column)
        elif column.heading or kind != "empty":
            left_out[position] = kind

    parser = Parser(table, settings, columns, missing)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parsed = list(pool.map(parser.parse, columns))
    features, cautions = {}, []
    for column, (values, fault) in zip(columns, parsed, strict=True):
        # The only numbers in a file are what it is about, unless their heading says otherwise.
        if find_ids and not column.named:
            kind = identifiers.kind_of_numbers(column.heading, values, column.position)
            if kind and (len(columns) > 1 or kind != "a row number"):
                left_out[column.position] = kind
                continue
            last = column.position == len(table.names) - 1
            if caution := identifiers.caution_about(values, column.position == 0, last):
                cautions.append((column.name, caution))
        if fault:
            raise InputError(fault)
        features[column.position] = values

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
            + "Name columns in `features`, or check `delimiter`."
        )
    if kinds:
        table.notes.append(f"Not clustered: {', '.join(kinds)}.")
    return features


def _earlier_results(names: list[str]) -> set[int]:
    """The positions of the columns that `kmeanslab cluster` writes after `cluster`."""
    starts = (i for i, name in enumerate(names) if re.fullmatch("cluster(_before)*", name))
    after = range(next(starts, len(names)), len(names))
    return {i for i in after if re.fullmatch("disagreement(_before)*|membership_.+", names[i])}


def _candidates(table: Table, settings: ReadSettings, taken: set[int]) -> dict[int, bool]:
    """The positions to consider, in the file's order, and whether each was asked for by name."""

    folded = {name.casefold() for name in table.names}

    def matching(name: str) -> list[int]:
        pattern = name.replace("[", "[[]").replace("?", "[?]")
        return [i for i, known in enumerate(table.names) if fnmatchcase(known, pattern)]

    def expand(names: tuple[str, ...], setting: str) -> dict[int, bool]:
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
                        f"`{setting}` has {part!r}, which matches none of "
                        f"{listing(table.names, 30)}."
                    )
        return found

    wanted = expand(settings.features, "features") or dict.fromkeys(range(len(table.names)), False)
    others = taken | expand(settings.ignore, "ignore").keys()
    for position in others:
        if wanted.pop(position, False):
            raise InputError(
                f"{table.names[position]!r} is in `features`, but has another role too."
            )
    return dict(sorted(wanted.items()))
