"""What every reader returns."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

    from kmeanslab.io.table import Table


@dataclass
class Feature:
    """How a column of the file became a column of numbers."""

    name: str
    #: "number", "yes_no" (1 or 0), "date" (days since 1970) or "category" (a place in `levels`).
    #: Sparse rows have one feature for all columns: "sparse", or "text" (words in `levels`).
    kind: str = "number"
    levels: list[str] = field(default_factory=list)  # the commonest first
    date_format: str | None = None
    fill: float | None = None  # what stands in for a gap
    weight: float = 1.0
    idf: list[float] = field(default_factory=list)  # of a text's words

    @property
    def is_sparse(self) -> bool:
        return self.kind in ("sparse", "text")


@dataclass
class Dataset:
    """Rows to cluster, and what else the file says about them. In labels, None is unknown."""

    X: Any  # an array, or a CSR matrix of SciPy's
    feature_names: list[str]
    ids: np.ndarray | None = None
    truth: np.ndarray | None = None
    hints: dict[str, np.ndarray] = field(default_factory=dict)
    #: What was decided on the user's behalf, in sentences to show them.
    notes: list[str] = field(default_factory=list)
    #: A table's cells as they were read, with the rows that `X` leaves out. See `with_roles`.
    cells: pa.Table | None = None
    #: Which of the file's rows are in `X`; None if all are.
    kept: np.ndarray | None = None
    #: The line or row number in the file of each row of `X`, for tables.
    places: np.ndarray | None = None
    #: One for each column of a dense `X`. Plain numbers, unless the reader says otherwise.
    features: list[Feature] = field(default_factory=list)
    weights: np.ndarray | None = None  # of the rows
    #: Whether the source shows that all columns are in one unit, as an image does.
    one_unit: bool = False
    table: Table | None = None  # for describing the columns that are no features
    #: By a feature's name: how many gaps were filled, and how many cells had an unseen level.
    gaps: dict[str, int] = field(default_factory=dict)
    unseen: dict[str, int] = field(default_factory=dict)
    documents: np.ndarray | None = None  # for text: each row's own

    def __post_init__(self) -> None:
        self.features = self.features or [Feature(name) for name in self.feature_names]

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    @property
    def rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def rows_in_file(self) -> int:
        return self.rows if self.kept is None else len(self.kept)

    def name_of(self, row: int) -> str:
        """How a reader finds a row of `X`: by its id, a column of names, or its place."""
        if self.ids is not None:
            return str(self.ids[row])
        in_file = row if self.kept is None else int(np.flatnonzero(self.kept)[row])
        if self.table is None or self.places is None:
            return f"row {in_file}"
        if self._naming_column is not None:
            return str(self.table.cells.column(self._naming_column)[in_file])
        return f"{self.table.unit} {self.places[row]}"

    @cached_property
    def _naming_column(self) -> int | None:
        """One of the first columns that is no feature, and whose first cells all differ."""
        assert self.table is not None
        features = {feature.name for feature in self.features}
        for position, name in enumerate(self.table.names[:3]):
            cells = [str(cell) for cell in self.table.cells.column(position)[:1000].to_pylist()]
            if name not in features and len(set(cells)) == len(cells):
                return position
        return None


def with_roles(cells: pa.Table, id: str | None, features: list[str]) -> pa.Table:
    """Record the headings of the ids and the features, for joining a file of labels to `cells`."""
    return cells.replace_schema_metadata({"roles": json.dumps([id, features])})


def roles_of(cells: pa.Table) -> tuple[str | None, list[str]]:
    return tuple(json.loads((cells.schema.metadata or {}).get(b"roles", "[null, []]")))


def numbered(count: int, prefix: str = "x") -> list[str]:
    """Names for columns that have none, counted from 1."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def listing(items: list, limit: int = 8) -> str:
    shown = ", ".join(map(repr, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"
