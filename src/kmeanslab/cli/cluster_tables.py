"""`kmeanslab cluster`: labels.csv and centres.csv."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from kmeanslab.cluster.soft import responsibilities
from kmeanslab.io.dataset import Dataset
from kmeanslab.io.write import write_batches, write_csv
from kmeanslab.study.analysis import Analysis

_BATCH_CELLS = 1 << 19
_FEWEST_BATCH_ROWS = 1024  # each batch costs some time for each column


def write_labels(path: Path, dataset: Dataset, analysis: Analysis) -> None:
    """The file's rows in order. A row that was not clustered has empty cells at its end."""
    added = ["cluster"]
    if analysis.hints is not None:
        added.append("disagreement")
    if analysis.request.soft:
        added += [f"membership_{name}" for name in analysis.names]
    own = ["row"] if dataset.cells is None else dataset.cells.column_names
    names = _make_way(own, added, analysis.notes) + added
    size = max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // len(names))
    write_batches(path, names, _batches(dataset, analysis, size))


def write_centres(path: Path, dataset: Dataset, analysis: Analysis, sizes: np.ndarray) -> None:
    names = ["cluster", *_make_way(dataset.feature_names, ["cluster"], [])]
    columns = [analysis.names, *np.ascontiguousarray(analysis.centres.T)]
    write_csv(path, pa.table(columns, names=names).filter(sizes > 0))


def _make_way(own: list[str], added: list[str], notes: list[str]) -> list[str]:
    """The file's headings, changed where they would clash with those that are added."""
    renamed: list[str] = []
    for name in own:
        new = name
        while name in added and new in (*added, *own, *renamed):
            new += "_before"
        if new != name:
            notes.append(f"In labels.csv, the file's own column {name!r} is called {new!r}.")
        renamed.append(new)
    return renamed


def _batches(dataset: Dataset, analysis: Analysis, size: int) -> Iterator[list[pa.Array]]:
    fit, names = analysis.fit, pa.array(analysis.names)
    margins = None
    if analysis.hints is not None:
        margins = np.full(len(fit.labels), np.nan, np.float32)
        margins[analysis.disputed] = analysis.margins.round(4)
    total, done = len(dataset.X if dataset.kept is None else dataset.kept), 0
    for start in range(0, total, size):
        stop = min(start + size, total)
        kept = np.ones(stop - start, bool) if dataset.kept is None else dataset.kept[start:stop]
        rows = slice(done, done := done + int(kept.sum()))
        added = [names.take(fit.labels[rows])]
        if margins is not None:
            added.append(pa.array(margins[rows]))
        if analysis.request.soft:
            shares = responsibilities(
                analysis.X[rows], fit.centres, fit.details["beta"], "sqeuclidean"
            )
            added += [pa.array(column) for column in shares.T.round(9)]
        if not kept.all():
            spread = pa.array(np.cumsum(kept) - 1, mask=~kept)
            added = [column.take(spread) for column in added]
        if dataset.cells is None:
            own = [pa.array(np.arange(start, stop))]
        else:
            own = [column[start:stop].combine_chunks() for column in dataset.cells.columns]
        yield own + added
