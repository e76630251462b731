"""The tables that `cluster` and `assign` write: labels and centres."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from kmeanslab.cluster.soft import responsibilities
from kmeanslab.io.dataset import Dataset
from kmeanslab.io.export import check_fits, with_numbers, write_rows
from kmeanslab.segment.analysis import Analysis
from kmeanslab.segment.model import Placed
from kmeanslab.segment.result import Segmentation
from kmeanslab.segment.wording import value_of

_BATCH_CELLS = 1 << 19
_FEWEST_BATCH_ROWS = 1024  # each batch costs some time for each column

#: The headings of some columns, and a function that gives their cells for a stretch of rows.
Added = tuple[list[str], Callable[[slice], list[pa.Array]]]


def placement(placed: Placed, names: list[str]) -> Added:
    texts = pa.array(names)
    return ["cluster", "distance", "outlier"], lambda rows: [
        texts.take(placed.labels[rows]),
        pa.array(_six_digits(placed.distances[rows])),
        pa.array(placed.outliers[rows]),
    ]


def _six_digits(distances: np.ndarray) -> np.ndarray:
    powers = 10.0 ** (5 - np.floor(np.log10(np.where(distances > 1e-15, distances, 1)))).clip(0)
    return np.rint(distances * powers) / powers


def disagreement(count: int, disputed: np.ndarray, margins: np.ndarray) -> Added:
    column = np.full(count, np.nan)
    column[disputed] = margins.round(4)
    return ["disagreement"], lambda rows: [pa.array(column[rows], from_pandas=True)]


def hints_and_memberships(analysis: Analysis) -> list[Added]:
    added: list[Added] = []
    if analysis.hinted:
        hinted = analysis.hinted
        added.append(disagreement(len(analysis.Z), hinted.disputed, hinted.margins))

    def memberships(rows: slice) -> list[pa.Array]:
        if analysis.memberships is None:
            centres, beta = analysis.fit.centres, analysis.fit.details["beta"]
            shares = responsibilities(analysis.Z[rows], centres, beta, "sqeuclidean")
        else:
            shares = analysis.memberships[rows]
        return [pa.array(column) for column in shares.T.round(9)]

    if analysis.request.soft:
        added.append(([f"membership_{name}" for name in analysis.names], memberships))
    return added


def write_labels(path: Path, dataset: Dataset, added: list[Added]) -> None:
    """The file's rows in order. A row that was not clustered has empty cells at its end."""
    cells, new = dataset.cells, [name for names, _ in added for name in names]
    own = ["row"] if cells is None else cells.column_names
    if cells is not None and path.suffix != ".csv":
        cells = pa.table(list(map(with_numbers, cells.columns)), names=own)
        if path.suffix == ".parquet" and dataset.table:  # whose readers want distinct headings
            own = dataset.table.names
    names = _make_way(own, new, dataset.notes) + new
    check_fits(path.suffix[1:], dataset.rows_in_file, len(names))
    size = max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // len(names))
    write_rows(path, names, _batches(dataset, cells, added, size))


def write_beside(path: Path, cells: pa.Table, dataset: Dataset, added: list[Added]) -> None:
    """`write_labels` for one part of many. The cells keep their types, so that all parts agree."""
    new = [name for names, _ in added for name in names]
    names = _make_way(cells.column_names, new, []) + new
    write_rows(path, names, _batches(dataset, cells, added, len(cells)))


def write_centres(path: Path, result: Segmentation) -> None:
    if result.dataset.is_sparse:
        return _write_sparse_centres(path, result)
    features, filled = result.dataset.features, result.profile.sizes > 0
    columns = [pa.array(result.analysis.names).filter(filled)]
    for feature, values in zip(features, result.profile.centres[filled].T.copy(), strict=True):
        is_text = feature.kind in ("category", "date")
        columns.append(pa.array([value_of(feature, v) for v in values] if is_text else values))
    names = ["cluster", *_make_way(result.dataset.feature_names, ["cluster"], [])]
    write_rows(path, names, [columns])


def _write_sparse_centres(path: Path, result: Segmentation) -> None:
    """A line for each value that is not 0, the largest first. The columns are too many to list."""
    names, centres = pa.array(result.dataset.feature_names), result.profile.centres
    filled = np.flatnonzero(result.profile.sizes).tolist()

    def lines(cluster: int) -> list[pa.Array]:
        centre = centres[cluster]
        order = np.argsort(-np.abs(centre), kind="stable")[: np.count_nonzero(centre)]
        own = pa.repeat(result.analysis.names[cluster], len(order))
        return [own, names.take(order), pa.array(centre[order])]

    check_fits(path.suffix[1:], int(np.count_nonzero(centres)), 3)
    heading = "column" if result.dataset.documents is None else "word"
    write_rows(path, ["cluster", heading, "value"], map(lines, filled))


def write_table(path: Path, table: pa.Table) -> None:
    write_rows(path, table.column_names, [[column.combine_chunks() for column in table.columns]])


def _make_way(own: list[str], added: list[str], notes: list[str]) -> list[str]:
    """The file's headings, changed where they would clash with those that are added."""
    renamed: list[str] = []
    for name in own:
        new = name
        while name in added and new in (*added, *own, *renamed):
            new += "_before"
        if new != name:
            notes.append(f"In the labels, the file's own column {name!r} is called {new!r}.")
        renamed.append(new)
    return renamed


def _batches(
    dataset: Dataset, cells: pa.Table | None, added: list[Added], size: int
) -> Iterator[list[pa.Array]]:
    total, done = dataset.rows_in_file, 0
    for start in range(0, total, size):
        stop = min(start + size, total)
        kept = np.ones(stop - start, bool) if dataset.kept is None else dataset.kept[start:stop]
        rows = slice(done, done := done + int(kept.sum()))
        new = [column for _, make in added for column in make(rows)]
        if not kept.all():
            spread = pa.array(np.cumsum(kept) - 1, mask=~kept)
            new = [column.take(spread) for column in new]
        if cells is None:
            own = [pa.array(np.arange(start, stop))]
        else:
            own = [column[start:stop].combine_chunks() for column in cells.columns]
        yield own + new
