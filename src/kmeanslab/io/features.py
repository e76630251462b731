"""Choose a table's feature columns and parse them. Every column left out gets a note."""

import re
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io import identifiers, numbers
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table, listing
from kmeanslab.io.write import as_text

_SAMPLE_CELLS = 200
_YES_NO = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}:\d\d")
_PADDED = re.compile(r"0\d+")


class _Column:
    """A column that may become a feature, with a sample of its filled cells if it is text."""

    def __init__(self, table: Table, position: int, named: bool, missing: frozenset[str]) -> None:
        self.position, self.named = position, named
        self.name, self.heading = table.names[position], table.cells.column_names[position]
        self.cells = table.cells.column(position)
        kind = self.cells.type
        self.numeric = any(
            is_a(kind) for is_a in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        )
        self.sample: list[str] = []
        if not self.numeric:
            self.cells = as_text(self.cells)
            spread = self.cells.take(_spread(len(self.cells))).to_pylist()
            self.sample = [c.strip() for c in spread if c and c.strip().lower() not in missing]
            if 4 * len(self.sample) < len(spread):  # mostly empty: look for the cells that aren't
                filled = numbers.blank_out(self.cells, missing).drop_null()
                self.sample = filled.take(_spread(len(filled))).to_pylist()
        self.survey = numbers.survey(self.sample)

    @property
    def yes_or_no(self) -> bool:
        return bool(self.sample) and all(cell.lower() in _YES_NO for cell in self.sample)

    def kind_at_a_glance(self) -> str | None:
        """What it is, if plainly no feature."""
        if kind := identifiers.kind_by_name(self.heading):
            return kind
        if self.numeric:
            return "empty" if self.cells.null_count == len(self.cells) else None
        if not self.sample:
            return "empty"
        if 2 * self.survey.numbers < self.survey.filled:
            if self.yes_or_no:
                return "yes or no"
            example = next(cell for cell in self.sample if not numbers.is_number(cell))
            return "dates" if _DATE.match(example) else f"text, such as {example[:20]!r}"
        if any(map(_PADDED.fullmatch, self.sample)) and all(map(str.isalnum, self.sample)):
            return "a code with leading zeros"
        return None


def _spread(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, _SAMPLE_CELLS)).astype(np.int64)


def read_features(
    table: Table, settings: ReadSettings, taken: set[int], guess_ids: bool = True
) -> dict[int, np.ndarray]:
    """Each feature's values by its position, NaN where missing. `taken` have other roles."""
    missing = numbers.MISSING | {str(value).strip().lower() for value in settings.missing_values}
    columns, left_out = [], {}
    for position, named in _candidates(table, settings, taken).items():
        column = _Column(table, position, named, missing)
        if named or not (kind := column.kind_at_a_glance()):
            columns.append(column)
        elif column.heading or kind != "empty":
            left_out[position] = kind

    parser = _Parser(table, settings, columns, missing)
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
            if len(columns) > 1 and (doubt := identifiers.may_be_id(values, column.position)):
                raise InputError(
                    f"the column {column.name!r} has {doubt}, so it may be an id. If it is, name "
                    "it in `id` or `ignore`. If not, set `features` to it and '*' (the rest)."
                )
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


class _Parser:
    """Parses the columns of one table, which share a decimal mark unless they show otherwise."""

    def __init__(
        self, table: Table, settings: ReadSettings, columns: list[_Column], missing: frozenset[str]
    ) -> None:
        self.table, self.settings, self.missing = table, settings, missing
        surveys = [c.survey for c in columns if c.position not in table.typed_columns]
        self.points = sum(survey.points for survey in surveys)
        self.commas = sum(survey.commas for survey in surveys)
        self.codes = [
            float(str(code).replace(",", "."))
            for code in settings.missing_values
            if re.fullmatch(r"-?\d+([.,]\d+)?", str(code))
        ]

    def parse(self, column: _Column) -> tuple[np.ndarray, str | None]:
        """The values, and the first fault among them."""
        fault = None
        if column.numeric:
            values = column.cells.cast(pa.float64(), safe=False).to_numpy()
        elif column.yes_or_no:
            words = pc.ascii_lower(numbers.blank_out(column.cells, self.missing))
            found = pc.index_in(words, pa.array(_YES_NO))
            values = pa.array(_YES_NO.values()).take(found).to_numpy()
            wrong = words.is_valid().to_numpy() & np.isnan(values)
            fault = self._fault(column, wrong, "is neither yes nor no")
        else:
            values, fault = self._parse_text(column)
        if self.codes:
            values = np.where(np.isin(values, self.codes), np.nan, values)
        return values, fault or self._fault(
            column, np.isinf(values), "is not a finite number", self._ADVICE
        )

    _ADVICE = "Correct it, list it in `missing_values`, or name the column in `ignore`."

    def _decimal(self, column: _Column) -> tuple[str, bool]:
        """A column's decimal mark, and whether there is evidence for it."""
        own = column.survey
        if column.position in self.table.typed_columns:
            return ".", self.settings.decimal == "."
        if self.settings.decimal:
            return self.settings.decimal, True
        points, commas = self.points, self.commas
        if 2 * max(own.points, own.commas) > own.filled:
            points, commas = own.points, own.commas
        # One cell is no evidence, since it may be the one that is mistyped.
        return "," if commas > points else ".", max(points, commas) > 1

    def _parse_text(self, column: _Column) -> tuple[np.ndarray, str | None]:
        decimal, sure = self._decimal(column)
        either = "could be read with a decimal mark or as thousands"
        if not sure and self.table.may_group_with_points and not column.survey.points:
            pointed = pc.match_substring_regex(column.cells, r"^\s*-?[1-9]\d{0,2}\.\d{3}\s*$")
            if fault := self._fault(column, pointed.to_numpy(), either, "Set `decimal`."):
                return np.full(len(pointed), np.nan), fault
        if (values := numbers.parse_plain(column.cells, decimal)) is not None:
            return values, None
        text = numbers.blank_out(column.cells, self.missing)
        if (values := numbers.parse_plain(text, decimal)) is not None:
            return values, None

        parsed = numbers.parse_formatted(text, decimal)
        # A 5,763 among 5.554 and 5.291 is a slip of the hand, not five thousand.
        out_of_place = np.mean(parsed.values % 1 > 0) > 0.5 and not self.settings.decimal
        doubtful = parsed.two_ways & (out_of_place or not sure)
        mark = "point" if decimal == "." else "comma"
        wrong = f"is not a number{f' with a decimal {mark}' * bool(self.commas)}"
        return parsed.values, (
            self._fault(column, parsed.wrong, wrong, self._ADVICE)
            or self._fault(column, parsed.odd_unit, "is in another unit than the column's others")
            or self._fault(column, doubtful, either, "Correct it, or set `decimal`.")
        )

    def _fault(
        self, column: _Column, rows: np.ndarray, problem: str, advice: str = ""
    ) -> str | None:
        if not rows.any():
            return None
        row, count = int(rows.argmax()), int(rows.sum())
        more = f" (and {count - 1:,} more in the column)" if count > 1 else ""
        cell = str(column.cells[row].as_py())[:60]
        return (
            f"{self.table.where(row, column.position)}: {cell!r} {problem}{more}. {advice}".strip()
        )
