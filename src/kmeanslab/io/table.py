"""A table's cells as the file holds them, before any column has a role."""

import difflib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import listing


@dataclass
class Table:
    cells: pa.Table  # under the file's own headings, which may be empty or repeated
    places: np.ndarray  # each row's line or row number in the file
    unit: str = "row"  # what `places` counts
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    #: Whether a bare 1.234 could mean a thousand and more, as it can between semicolons.
    may_group_with_points: bool = False
    #: For a workbook: the values of the cells that are stored as numbers, and null for the others.
    typed: pa.Table | None = None
    #: For text: the number of lines, with the empty ones at the end.
    line_count: int = 0
    #: The positions of columns that the file declares to be dates, whatever their text looks like.
    dates: set[int] = field(default_factory=set)
    #: Why a column cannot be used, by its position.
    faults: dict[int, str] = field(default_factory=dict)
    headings: list[str] = field(init=False)  # Arrow would make this list anew for each look
    names: list[str] = field(init=False)  # distinct, and none empty

    def __post_init__(self) -> None:
        self.headings, self.names = self.cells.column_names, []
        seen: Counter[str] = Counter()
        for number, heading in enumerate(self.headings, 1):
            name = base = " ".join(heading.split()) or f"x{number}"
            while seen[name]:
                seen[base] += 1
                name = f"{base} ({seen[base]})"
            seen[name] += 1
            self.names.append(name)

    def column(self, position: int) -> pa.ChunkedArray:
        if position in self.faults:
            raise InputError(self.faults[position])
        return self.cells.column(position)

    def where(self, row: int, column: int) -> str:
        return f"{self.unit} {self.places[row]}, column {self.names[column]!r}"

    def position_of(self, name: str) -> int | None:
        """A column's position by its name, in any case or spacing."""
        if name in self._positions:
            return self._positions[name]
        alike = [i for i, known in enumerate(self.names) if _loosely(known) == _loosely(name)]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def find(self, name: str, setting: str) -> int:
        """A column's position, by its name (in any case or spacing) or its number from 1."""
        name = " ".join(str(name).split())
        if f"{name} (2)" in self.names and self.headings.count(name) > 1:
            raise InputError(f"several columns are called {name!r}; give `{setting}` a number.")
        if (position := self.position_of(name)) is not None:
            return position
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        close = difflib.get_close_matches(name, self.names, 1)
        raise InputError(
            f"`{setting}` names the column {name!r}, which is not there. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + f"The columns are {listing(self.names, 30)}."
        )

    def without(self, unwanted: np.ndarray, what: str | None = None) -> Table:
        """Leave out the rows of a mask, with a note if `what` says what they are."""
        if not unwanted.any():
            return self
        if what:
            self.notes.append(f"Left out {self.name_rows(unwanted)}: {what}.")
        cells, places = self.cells.filter(~unwanted), self.places[~unwanted]
        typed = None if self.typed is None else self.typed.filter(~unwanted)
        return replace(self, cells=cells, places=places, typed=typed)

    def name_rows(self, mask: np.ndarray) -> str:
        places = self.places[mask].tolist()
        return f"{self.unit}{'s' * (len(places) > 1)} {listing(places)}"


def _loosely(name: str) -> str:
    return re.sub("[ _]", "", unicodedata.normalize("NFKC", name).casefold())


def to_mask(flags: pa.ChunkedArray) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
