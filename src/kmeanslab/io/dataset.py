"""What every reader returns."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass
class Dataset:
    """Rows to cluster, and what else the file says about them. In labels, None is unknown."""

    X: np.ndarray
    feature_names: list[str]
    ids: np.ndarray | None = None
    truth: np.ndarray | None = None
    hints: dict[str, np.ndarray] = field(default_factory=dict)
    #: What was decided on the user's behalf, in sentences to show them.
    notes: list[str] = field(default_factory=list)
    #: A table's cells as they were read, with the rows that `X` leaves out. See `with_roles`.
    cells: "pa.Table | None" = None
    #: Which of the file's rows are in `X`; None if all are.
    kept: np.ndarray | None = None
    #: The line or row number in the file of each row of `X`, for tables.
    places: np.ndarray | None = None


def with_roles(cells: "pa.Table", id: str | None, features: list[str]) -> "pa.Table":
    """Record the headings of the ids and the features, for joining a file of labels to `cells`."""
    return cells.replace_schema_metadata({"roles": json.dumps([id, features])})


def roles_of(cells: "pa.Table") -> tuple[str | None, list[str]]:
    return tuple(json.loads((cells.schema.metadata or {}).get(b"roles", "[null, []]")))


def numbered(count: int, prefix: str = "x") -> list[str]:
    """Names for columns that have none, counted from 1."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def listing(items: list, limit: int = 8) -> str:
    shown = ", ".join(map(repr, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"
