"""Segments of a Parquet folder that only Dask's workers read.

A uniform sample comes here, and settles the columns, their scale and K. The centres are then fitted
to all rows.
"""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import pyarrow as pa
from numpy import ndarray

from kmeanslab.cluster import registry
from kmeanslab.cluster.assign import own_distances
from kmeanslab.distributed import hinted, kmeans, passes
from kmeanslab.distributed.loading import load
from kmeanslab.distributed.pca import fit_reduced
from kmeanslab.errors import InputError
from kmeanslab.hints.labels import encode
from kmeanslab.io.dataset import Dataset, Feature
from kmeanslab.io.labels import same_word
from kmeanslab.io.pieces import Piece, PieceReader, split_parquet, to_rows
from kmeanslab.io.settings import ReadSettings, format_of
from kmeanslab.progress import announce
from kmeanslab.reduce.taming import far_limit, sample_of
from kmeanslab.segment.analysis import Analysis, outlier_limits
from kmeanslab.segment.encode import Encoding
from kmeanslab.segment.hinted import compare_with_hints
from kmeanslab.segment.request import Request

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
SAMPLE_ROWS = 100_000
SAMPLE_VALUES = 1 << 23


@dataclass
class Source:
    pieces: list[Piece]
    drawn: tuple[pa.Table, ndarray]  # the sample's cells, and their rows' numbers from 1
    sample: Dataset
    reader: PieceReader

    @property
    def rows(self) -> int:
        return self.pieces[-1].first + self.pieces[-1].rows

    def use(self, features: list[Feature]) -> None:
        self.reader = replace(self.reader, features=features)

    def add_to_sample(self, extra: list[tuple[pa.Table, ndarray]]) -> None:
        tables, places = zip(self.drawn, *extra, strict=True)
        self.drawn, notes = (pa.concat_tables(tables), np.concatenate(places)), self.sample.notes
        self.sample = to_rows(*self.drawn, self.reader.settings, self.reader.features)
        self.sample.notes = notes

    def each(self, work: Any) -> list[Any]:
        """`work(piece, reader)` for each piece, delayed. What they share is sent only once."""
        shared = dask.delayed(partial(work, reader=self.reader), traverse=False)
        return [shared(dask.delayed(piece, traverse=False)) for piece in self.pieces]


def open_source(path: Path, settings: ReadSettings, known: list[Feature] | None = None) -> Source:
    if format_of(path) != "parquet":
        raise InputError("`scheduler` reads a Parquet folder or file, and this is neither.")
    if settings.text or (known and known[0].is_sparse):
        raise InputError("`scheduler` can't take `text` or sparse rows.")
    if settings.skip_footer:
        raise InputError("`skip_footer` can't be combined with `scheduler`.")
    settings.check_for("parquet")
    pieces = split_parquet(path)
    rows, values = sum(piece.rows for piece in pieces), sum(piece.values for piece in pieces)
    share = min(SAMPLE_ROWS / rows, SAMPLE_VALUES / max(values, 1))
    tables, places = zip(
        *dask.compute(*(dask.delayed(piece.sample)(share) for piece in pieces)), strict=True
    )
    cells = pa.concat_tables(tables).combine_chunks()
    drawn = cells, np.concatenate(places)
    sample = to_rows(*drawn, settings, known)
    if share < 1:
        sample.notes.insert(
            0,
            f"The labels, centres, sizes, cost and number of outliers are those of all {rows:,} "
            f"rows. All else, with the counts in these notes, is from a random {len(cells):,}.",
        )
    usable = np.arange(len(cells)) if sample.kept is None else np.flatnonzero(sample.kept)
    companion = cells.take([usable[0 if sample.weights is None else sample.weights.argmax()]])
    return Source(pieces, drawn, sample, PieceReader(settings, sample.features, companion))


def check_request(request: Request, settings: ReadSettings) -> None:
    for name in (*request.sizes, *["soft"] * request.soft):
        raise InputError(f"`{name}` can't be combined with `scheduler`. Leave one out.")
    if settings.hints and request.method not in registry.DISTRIBUTED:
        able = ", ".join(registry.DISTRIBUTED)
        raise InputError(f"With `scheduler`, `hints` need one of these as `method`: {able}.")


def hint_codes(dataset: Dataset, classes: list[str]) -> ndarray:
    """A piece's hints as places in `classes`. A class that the sample missed counts as unknown."""
    places = {same_word(name): code for code, name in enumerate(classes) if len(name) > 2}
    places |= {name: code for code, name in enumerate(classes)}
    codes, found = encode(next(iter(dataset.hints.values())))
    table = [places.get(name, places.get(same_word(name), -1)) for name in map(str, found)]
    return np.array([*table, -1], np.int32)[codes]


@dataclass
class Encoder:
    """From a piece's rows to what the fit takes."""

    encoding: Encoding
    classes: list[str]
    #: Rows beyond this distance from the middle have no say, as in `analysis`, unless heavier.
    middle: ndarray
    reach: float
    heaviest: float

    @classmethod
    def after(cls, analysis: Analysis, sample: Dataset) -> Encoder:
        encoding, Z = analysis.model.encoding, analysis.Z
        middle, reach = np.median(sample_of(Z), axis=0)[None], np.inf
        is_plain = not (analysis.hinted or analysis.request.is_cosine)
        if is_plain and (analysis.choice or encoding.method in ("tamed", "shared")):
            reach = far_limit(_distances(Z, middle))
        heaviest = 2 * (1.0 if sample.weights is None else float(sample.weights.mean()))
        classes = analysis.hinted.classes if analysis.hinted else []
        return cls(encoding, classes, middle, reach, heaviest)

    def encode(self, dataset: Dataset) -> tuple[ndarray, ndarray, ndarray]:
        """The rows, their weights and their hints."""
        if not dataset.rows:
            return np.empty((0, self.middle.size)), np.empty(0), np.empty(0, np.int32)
        Z = self.encoding.apply(dataset.X)
        weights = np.ones(len(Z)) if dataset.weights is None else dataset.weights.copy()
        if self.reach < np.inf:
            weights[(_distances(Z, self.middle) > self.reach) & (weights <= self.heaviest)] = 0
        return Z, weights, hint_codes(dataset, self.classes) if self.classes else np.empty(0)

    def __call__(self, piece: Piece, reader: PieceReader) -> tuple[ndarray, ndarray, ndarray]:
        return self.encode(reader.read(piece, piece.cells()))


def _distances(Z: ndarray, point: ndarray) -> ndarray:
    return np.sqrt(own_distances(Z, point, np.zeros(len(Z), np.int32)))


def fit_all_rows(source: Source, analysis: Analysis, encoder: Encoder) -> Analysis:
    """The sample's analysis, under the centres of all rows. Its model still has its own counts."""
    request, k, parts = analysis.request, len(analysis.names), source.each(encoder)

    def column(place: int, dtype: Any, *width: int) -> da.Array:
        blocks = [da.from_delayed(part[place], (np.nan, *width), dtype) for part in parts]
        return da.concatenate(blocks, allow_unknown_chunksizes=True)

    is_weighted = source.sample.weights is not None or encoder.reach < np.inf
    Z, weights, hints = dask.persist(  # together, so that each piece is read once
        column(0, analysis.Z.dtype, analysis.Z.shape[1]),
        column(1, np.float64) if is_weighted else None,
        column(2, np.int32) if encoder.classes else None,
    )
    with load(Z, weights, hints, str(request.metric)) as rows:
        announce(f"K = {k}")
        run = kmeans.Run(rows, k, request.seed, len(encoder.classes))
        if encoder.classes:
            fit = fit_reduced(run, request.pca, partial(hinted.fit_rows, method=analysis.method))
            fit = replace(fit, hint_of=hinted.judge_names(run, fit)[0])
        else:
            moves = "quick" if request.quick else True
            fit = fit_reduced(run, request.pca, partial(kmeans.fit_rows, split_merge=moves))
            mass = passes.costs_and_mass(rows, fit.centres)[1]
            fit = replace(fit, centres=fit.centres[np.argsort(-mass, kind="stable")])
    model = replace(analysis.model, centres=fit.centres)
    placed = model.place(source.sample.X)
    fit = replace(fit, labels=placed.labels)
    model.limits = outlier_limits(placed.distances, fit, np.empty(0, np.int64))
    return seen_in(source.sample, replace(analysis, fit=fit, model=model), encoder)


def seen_in(sample: Dataset, analysis: Analysis, encoder: Encoder) -> Analysis:
    """The analysis, with all that it has for each row worked out anew for these rows."""
    model, named = analysis.model, None
    (Z, weights, _), placed = encoder.encode(sample), model.place(sample.X)
    fit = replace(analysis.fit, labels=placed.labels)
    if analysis.hinted:
        classes = analysis.hinted.classes
        named = compare_with_hints(Z, fit, hint_codes(sample, classes), _typed(classes))
        model.names = named.names
    return replace(analysis, Z=Z, weights=weights, fit=fit, placed=placed, hinted=named)


def _typed(classes: list[str]) -> ndarray:
    """Whole numbers as such, since the names of further clusters then go on counting."""
    return np.array([*map(int, classes)] if all(map(_WHOLE.fullmatch, classes)) else classes)
