"""One column's cells as numbers, or the first cell that stands in the way."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io import categories, dates, identifiers, numbers
from kmeanslab.io.dataset import Feature
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table, to_mask
from kmeanslab.io.write import as_text

_SAMPLE_CELLS = 200
_SAMPLE_CELLS_IN_ALL = 50_000  # in a wide table, each column has a share of these
_YES_NO = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}:\d\d")
_WORDY_DATE = re.compile(r"(\d\d?[ -][A-Z][a-z]{2,8}[ -]|[A-Z][a-z]{2,8} \d\d?,? )\d{2,4}\b")
ADVICE = "Correct it, list it in `missing_values`, or name the column in `ignore`."
_PADDED = re.compile(r"0\d+")


class Column:
    """A column that may become a feature, with a sample of its filled cells if it is text."""

    def __init__(self, table: Table, position: int, named: bool, missing: frozenset[str]) -> None:
        self.position, self.named = position, named
        self.name, self.heading = table.names[position], table.headings[position]
        self.cells = table.column(position)
        kind = self.cells.type
        self.numeric = any(
            is_a(kind) for is_a in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        )
        self.dates = pa.types.is_temporal(kind) or position in table.dates
        size = min(_SAMPLE_CELLS, max(20, _SAMPLE_CELLS_IN_ALL // len(table.names)))
        self.sample: list[str] = []
        self.typed = None
        if not (self.numeric or self.dates):
            self.cells = as_text(self.cells)
            spread = _sample(self.cells, size)
            self.sample = [c.strip() for c in spread if c and c.strip().lower() not in missing]
            if 4 * len(self.sample) < len(spread):  # mostly empty: look for the cells that aren't
                self.sample = _sample(numbers.blank_out(self.cells, missing).drop_null(), size)
        self.survey = numbers.survey(self.sample)
        if table.typed is not None and table.typed.column(position).null_count < len(self.cells):
            # In a workbook, only the numbers that are stored as text have a decimal mark.
            self.typed = table.typed.column(position).to_numpy()
            self.cells = pc.if_else(np.isnan(self.typed), self.cells, None)
            marks = numbers.survey(
                _sample(numbers.blank_out(self.cells, missing).drop_null(), size)
            )
            self.survey = self.survey._replace(points=marks.points, commas=marks.commas)

    @property
    def yes_or_no(self) -> bool:
        return bool(self.sample) and all(cell.lower() in _YES_NO for cell in self.sample)

    @property
    def kind(self) -> str:
        """The kind of `Feature` that it would make."""
        if self.dates:
            return "number" if pa.types.is_duration(self.cells.type) else "date"
        if self.numeric or 2 * self.survey.numbers >= self.survey.filled:
            return "number"
        if self.yes_or_no:
            return "yes_no"
        dated = sum(bool(_DATE.match(cell) or _WORDY_DATE.match(cell)) for cell in self.sample)
        return "date" if 2 * dated > len(self.sample) else "category"

    def has_few_levels(self) -> bool:
        """Whether its values repeat as those of a category do."""
        if len(set(self.sample)) > 2 * categories.MOST_LEVELS:
            return False
        count = pc.count_distinct(self.cells).as_py()
        return 1 < count <= min(categories.MOST_LEVELS, len(self.cells) / 2)

    def kind_at_a_glance(self) -> str | None:
        """What it is, if plainly no feature."""
        if identifiers.says_id(self.heading) or self._is_too_long_to_measure():
            return "an id"
        if self.dates:
            return "dates"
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

    def _is_too_long_to_measure(self) -> bool:
        """Whether all are written out with more digits than a float can hold."""
        if pa.types.is_integer(self.cells.type):
            return (pc.min(pc.abs(self.cells)).as_py() or 0) >= 2**53
        long = all(
            re.fullmatch(r"-?\d{16,}", cell) and abs(float(cell)) >= 2**53 for cell in self.sample
        )
        return long and any(not cell.endswith("0") for cell in self.sample)


def _sample(cells: pa.ChunkedArray, size: int) -> list[str]:
    rows = np.linspace(0, len(cells) - 1, min(len(cells), size)).astype(np.int64)
    return cells.take(rows).to_pylist()


class Parser:
    """Parses the columns of one table, which share a decimal mark unless they show otherwise."""

    def __init__(
        self, table: Table, settings: ReadSettings, columns: list[Column], missing: frozenset[str]
    ) -> None:
        self.table, self.settings, self.missing = table, settings, missing
        surveys = [column.survey for column in columns]
        self.points = sum(survey.points for survey in surveys)
        self.commas = sum(survey.commas for survey in surveys)
        self.codes = [
            float(str(code).replace(",", "."))
            for code in settings.missing_values
            if re.fullmatch(r"-?\d+([.,]\d+)?", str(code))
        ]

    def parse(self, column: Column, feature: Feature) -> tuple[np.ndarray, str | None]:
        """The values, and the first fault among them. A new feature learns its levels or format."""
        fault = None
        if feature.kind == "category":
            values, feature.levels = categories.to_codes(
                column.cells, self.missing, feature.levels or None
            )
            return values, None
        if feature.kind == "date" or pa.types.is_duration(column.cells.type):
            return self._parse_dates(column, feature)
        if column.dates:
            raise InputError(f"{column.name!r} holds dates, where numbers are expected.")
        if column.numeric:
            values = column.cells.cast(pa.float64(), safe=False).to_numpy()
        elif feature.kind == "yes_no" and 2 * column.survey.numbers <= column.survey.filled:
            words = pc.ascii_lower(numbers.blank_out(column.cells, self.missing))
            found = pc.index_in(words, pa.array(_YES_NO))
            values = pa.array(_YES_NO.values()).take(found).to_numpy()
            wrong = words.is_valid().to_numpy() & np.isnan(values)
            fault = self._fault(column, wrong, "is neither yes nor no")
        else:
            values, fault = self._parse_text(column)
            if column.typed is not None:
                values = np.where(np.isnan(column.typed), values, column.typed)
        if self.codes:
            values = np.where(np.isin(values, self.codes), np.nan, values)
        return values, fault or self._fault(
            column, np.isinf(values), "is not a finite number", ADVICE
        )

    def _parse_dates(self, column: Column, feature: Feature) -> tuple[np.ndarray, str | None]:
        cells = column.cells
        if not pa.types.is_temporal(cells.type):
            cells = numbers.blank_out(as_text(cells), self.missing)
        days, form = dates.to_days(
            cells, column.name, self.settings.date_format, feature.date_format
        )
        feature.date_format = feature.date_format or form
        wrong = to_mask(cells.is_valid()) & np.isnan(days)
        return days, self._fault(
            column, wrong, "is not a date", "Correct it, or set `date_format`."
        )

    def _decimal(self, column: Column) -> tuple[str, bool]:
        """A column's decimal mark, and whether there is evidence for it."""
        own = column.survey
        if self.settings.decimal:
            return self.settings.decimal, True
        points, commas = self.points, self.commas
        if 2 * max(own.points, own.commas) > own.filled:
            points, commas = own.points, own.commas
        # One cell is no evidence, since it may be the one that is mistyped.
        return "," if commas > points else ".", max(points, commas) > 1

    def _parse_text(self, column: Column) -> tuple[np.ndarray, str | None]:
        decimal, sure = self._decimal(column)
        either = "could be read with a decimal mark or as thousands"
        fractions = column.typed is not None and (column.typed % 1 > 0).any()
        if self.table.may_group_with_points and not (sure or fractions or column.survey.points):
            pointed = pc.match_substring_regex(column.cells, r"^\s*-?[1-9]\d{0,2}\.\d{3}\s*$")
            if fault := self._fault(column, to_mask(pointed), either, "Set `decimal`."):
                return np.full(len(pointed), np.nan), fault
        if (values := numbers.parse_plain(column.cells, decimal)) is not None:
            return values, None
        text = numbers.blank_out(column.cells, self.missing)
        if (values := numbers.parse_plain(text, decimal)) is not None:
            return values, None

        parsed = numbers.parse_formatted(text, decimal)
        # A 5,763 among 5.554 and 5.291 is a slip of the hand, not five thousand.
        if sure and not (self.settings.decimal or (parsed.grouped & ~parsed.two_ways).any()):
            sure = not fractions and np.mean(parsed.values % 1 > 0) <= 0.5
        doubtful = parsed.two_ways & (not sure)
        mark = "point" if decimal == "." else "comma"
        wrong = f"is not a number{f' with a decimal {mark}' * bool(self.commas)}"
        return parsed.values, (
            self._fault(column, parsed.wrong, wrong, ADVICE)
            or self._fault(column, parsed.odd_unit, "is in another unit than the column's others")
            or self._fault(column, doubtful, either, "Correct it, or set `decimal`.")
        )

    def _fault(
        self, column: Column, rows: np.ndarray, problem: str, advice: str = ""
    ) -> str | None:
        if not rows.any():
            return None
        row, count = int(rows.argmax()), int(rows.sum())
        more = f" (and {count - 1:,} more in the column)" if count > 1 else ""
        cell = str(column.cells[row].as_py())[:60]
        return (
            f"{self.table.where(row, column.position)}: {cell!r} {problem}{more}. {advice}".strip()
        )
