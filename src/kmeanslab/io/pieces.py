"""A Parquet file or folder that is too large to read whole, as pieces that any machine can read."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import dataset, fs, parquet

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature
from kmeanslab.io.parquet import open_folder, typed_table
from kmeanslab.io.roles import to_dataset
from kmeanslab.io.settings import ReadSettings, parquet_parts

PIECE_VALUES = 1 << 22  # reading takes some 40 bytes for each


class Piece(NamedTuple):
    """Some row groups of one file."""

    path: str
    partition: Any  # the values that the names of its folders stand for
    groups: list[int]
    schema: pa.Schema
    first: int  # the rows before it
    rows: int
    values: int

    def cells(self) -> pa.Table:
        pa.array(pd.period_range("2000", periods=1))  # pandas now registers its periods with Arrow
        try:
            fragment = dataset.ParquetFileFormat().make_fragment(
                self.path, fs.LocalFileSystem(), self.partition, self.groups
            )
            return fragment.to_table(self.schema, use_threads=False)
        except FileNotFoundError:
            raise InputError(
                f"a worker can't find {self.path}. All must see the data under that name."
            ) from None
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self.path} is not a whole Parquet file ({error}).") from None

    def sample(self, share: float) -> tuple[pa.Table, np.ndarray]:
        """Each row with this chance, the same ones in every run; and their numbers from 1."""
        rows = np.flatnonzero(np.random.default_rng(self.first).random(self.rows) < share)
        return self.cells().take(rows), self.first + 1 + rows


def split_parquet(path: Path) -> list[Piece]:
    """The pieces in the order of their rows. Only the files' footers are read."""
    path, pieces, first = path.resolve(), [], 0
    try:
        if path.is_dir():
            parts = parquet_parts(path)
            whole = open_folder(path, parts, map(parquet.read_metadata, parts))
        else:
            whole = dataset.dataset(path, format="parquet")
        for fragment in whole.get_fragments():
            footer, rows, values = parquet.read_metadata(fragment.path), 0, 0
            groups: list[int] = []
            for number in range(footer.num_row_groups):
                group = footer.row_group(number)
                groups, rows = [*groups, number], rows + group.num_rows
                values += sum(group.column(i).num_values for i in range(group.num_columns))
                if rows and (values >= PIECE_VALUES or number == footer.num_row_groups - 1):
                    where = fragment.path, fragment.partition_expression, groups
                    pieces.append(Piece(*where, whole.schema, first, rows, values))
                    first, groups, rows, values = first + rows, [], 0, 0
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file or folder ({error}).") from error
    if not pieces:
        raise InputError("it has no rows.")
    return pieces


def to_rows(
    cells: pa.Table, places: np.ndarray, settings: ReadSettings, known: list[Feature] | None
) -> Dataset:
    """Rows out of their context, among which none is taken for a total."""
    table = typed_table(cells)
    table.places = places
    return to_dataset(table, replace(settings, skip_footer=0), known=known)


@dataclass
class PieceReader:
    """Reads any piece with the features that a sample or a model has settled."""

    settings: ReadSettings
    features: list[Feature]
    #: A usable row. It is read with each piece, whose own rows may all be empty or weigh nothing.
    companion: pa.Table

    def read(self, piece: Piece, cells: pa.Table) -> Dataset:
        """Without `cells`, ids or truth."""
        settings = replace(self.settings, id=None, truth=None)
        places = piece.first + 1 + np.arange(len(cells) + 1)
        both = to_rows(pa.concat_tables([cells, self.companion]), places, settings, self.features)
        extra = to_rows(self.companion, places[-1:], settings, self.features)
        return Dataset(
            both.X[:-1],
            both.feature_names,
            hints={name: hints[:-1] for name, hints in both.hints.items()},
            kept=None if both.kept is None else both.kept[:-1],
            features=both.features,
            weights=None if both.weights is None else both.weights[:-1],
            gaps=Counter(both.gaps) - Counter(extra.gaps),
            unseen=Counter(both.unseen) - Counter(extra.unseen),
        )
