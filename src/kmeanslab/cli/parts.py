"""The labels of one piece of a Parquet folder, as a worker writes and counts them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from kmeanslab.arrays import as_rows, frozen
from kmeanslab.cli import tables
from kmeanslab.cluster.assign import cluster_totals
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import disagreements
from kmeanslab.io.atomic import writing
from kmeanslab.io.pieces import Piece, PieceReader
from kmeanslab.segment.distributed import Encoder, Source
from kmeanslab.segment.model import Model, Placed


class Tally(NamedTuple):
    """What is counted over all rows. Each field is a sum over the pieces."""

    sizes: ndarray
    mass: ndarray
    outliers: int
    totals: ndarray  # from `cluster_totals`, in the file's units and under the fit's weights
    gaps: Counter[str]
    unseen: Counter[str]
    examples: list[tuple[Any, ndarray]]  # cells and row numbers, for the segments that want some

    def means(self) -> ndarray:
        mass = self.totals[:, -2:-1]
        return self.totals[:, :-2] / np.where(mass > 0, mass, np.nan)

    def head(self, source: Source) -> dict[str, Any]:
        """The entries of summary.json that must not come from the sample."""
        rows = int(self.sizes.sum())
        counts = {"rows": rows, "rows_left_out": source.rows - rows, "outliers": self.outliers}
        return counts | {"gaps": self.gaps, "sample_rows": source.sample.rows}


def add_up(*tallies: Tally) -> Tally:
    return Tally._make(sum(rest, first) for first, *rest in zip(*tallies, strict=True))


def write_part(
    folder: Path,
    digits: int,
    model: Model,
    encoder: Encoder | None,
    hint_of: ndarray | None,
    wanted: Iterable[int],
    piece: Piece,
    reader: PieceReader,
) -> Tally:
    """The part is named by its first row, so that the names sort as the rows do."""
    dataset, k = reader.read(piece, cells := piece.cells()), len(model.names)
    placed = Placed(np.empty(0, np.int32), np.empty(0), np.empty(0, bool))
    totals, disputes = np.zeros((k, len(dataset.features) + 2)), (placed.labels, placed.distances)
    if dataset.rows:
        placed = model.place(dataset.X)
        if encoder:
            Z, weights, hints = encoder.encode(dataset)
            totals = cluster_totals(as_rows(dataset.X), placed.labels, k, frozen(weights))
            if hint_of is not None:
                disputes = disagreements(Z, model.centres, placed.labels, hints, hint_of)
    added = [tables.placement(placed, model.names)]
    if hint_of is not None:
        added.append(tables.disagreement(dataset.rows, *disputes))
    # Checked last: a stopped command has removed the folder, and `writing` would make it anew.
    if not folder.is_dir():
        raise InputError(f"A worker can't find {folder.parent}. All must share the folder `out`.")
    with writing(folder / f"part-{piece.first:0{digits}}.parquet") as path:
        tables.write_beside(path, cells, dataset, added)
    kept = np.arange(len(cells)) if dataset.kept is None else np.flatnonzero(dataset.kept)
    examples = [kept[placed.labels == segment][:1] for segment in wanted]
    return Tally(
        np.bincount(placed.labels, minlength=k),
        np.bincount(placed.labels, dataset.weights, k),
        int(placed.outliers.sum()),
        totals,
        Counter(dataset.gaps),
        Counter(dataset.unseen),
        [(cells.take(rows), piece.first + 1 + rows) for rows in examples if len(rows)],
    )
