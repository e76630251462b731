"""`kmeanslab cluster`: from the files that it reads to the files that it writes."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.cli.origin import origin_mark
from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing
from kmeanslab.io.dataset import Dataset, listing, numbered, with_roles
from kmeanslab.io.read import read_dataset, read_labels
from kmeanslab.io.settings import COMPRESSIONS, ReadSettings, format_of
from kmeanslab.progress import announce

OUTPUTS = ("labels.csv", "centres.csv", "report.html")
_OUR_PAGE = re.compile(rb'class="eyebrow">kmeanslab cluster<|<!-- kmeanslab input ')
_LABEL_FILE = re.compile(r"(?P<path>.+\.(?i:npy|csv|tsv|txt|xlsx|parquet|gz))(:(?P<column>.+))?")
_MOST_DIMENSIONS = 50  # of a graph's embedding, unless more are asked for
_MOST_LINES = 20


def run(
    options: dict[str, Any], settings: ReadSettings, typed: str, spell: Callable[[str], str]
) -> list[str]:
    """Do the work, and return the lines to print. `spell` turns settings' names into options."""
    files = options["files"]
    first = files[0].resolve() if files[0].is_dir() else files[0]
    name = Path(first.stem).stem if first.suffix in COMPRESSIONS else first.stem
    out = options["out"] or Path(f"{name}-clusters")
    label_files = {
        role: (Path(match["path"]), match["column"])
        for role in ("hints", "truth")
        if (match := _LABEL_FILE.fullmatch(options[role] or ""))
    }
    inputs = [*files, *(path for path, _ in label_files.values())]
    origin = origin_mark(out, files, settings.sheet, settings.array)
    scratch = _check_output(out, inputs, options["force"], None if options["out"] else origin)
    announce("reading")
    dataset = _load(options, settings, label_files)
    dataset.notes = [spell(note) for note in dataset.notes]

    # Only now, so that a fault in the file is reported without waiting for Numba.
    from kmeanslab.cli.cluster_tables import write_centres, write_labels
    from kmeanslab.report.cluster_page import cluster_page
    from kmeanslab.study import profile as profiles
    from kmeanslab.study.analysis import Request, analyse

    choices = {key: options[key] for key in ("scale", "pca", "method", "soft", "beta", "seed")}
    hints = next(iter(dataset.hints.values()), None)
    analysis = analyse(dataset.X, hints, Request(options["k"], **choices), scratch)
    announce("writing")
    profile = profiles.profile(analysis)
    truth = None if dataset.truth is None else profiles.compare_with_truth(dataset.truth, analysis)
    findings = profiles.findings(analysis, profile, dataset.feature_names, truth)
    with ExitStack() as stack:  # all three replace the last run's, or none does
        labels, centres, page = (stack.enter_context(writing(out / file)) for file in OUTPUTS)
        write_labels(labels, dataset, analysis)
        write_centres(centres, dataset, analysis, profile.sizes)
        html = cluster_page(first.name, dataset, analysis, profile, truth, findings, typed)
        page.write_text(f"{html}\n<!-- {origin} -->\n", encoding="utf-8", errors="replace")

    width = min(30, max(map(len, analysis.names)))
    clusters = [
        f"  {name:<{width}}  {profile.sizes[cluster]:>{len(f'{len(dataset.X):,}')},} "
        + ("row   " if profile.sizes[cluster] == 1 else "rows  ")
        + ", ".join(
            f"{'high' if profile.contrasts[cluster, c] > 0 else 'low'} {dataset.feature_names[c]}"
            for c in profile.traits(cluster)
        )
        for cluster, name in enumerate(analysis.names[:_MOST_LINES])
    ]
    if len(analysis.names) > _MOST_LINES:
        clusters.append(f"  and {len(analysis.names) - _MOST_LINES:,} more")
    return [
        f"Clustered {len(dataset.X):,} rows on {listing(dataset.feature_names, 12)}.",
        *dataset.notes,
        *analysis.notes,
        f"\nK = {len(analysis.names)}, cost {analysis.fit.cost:.7g}, "
        f"{profile.explained:.1%} of the variance explained",
        *(line.rstrip() for line in clusters),
        "",
        *findings,
        f"Wrote {', '.join(OUTPUTS)} in {out}",
    ]


def _check_output(out: Path, inputs: list[Path], force: bool, origin: str | None) -> Path:
    """Stop before any work if writing would fail or lose data. Return a folder for scratch.

    Earlier results must have the mark `origin`, unless it is None as the user chose the folder.
    """
    existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            f"Cannot write to {out}: {existing} is not a folder that is open to writing."
        )
    taken = [out / name for name in OUTPUTS if (out / name).exists()]
    for path in taken:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose another `out`.")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is an input, and would be overwritten. Choose another `out`.")
    page = out / "report.html"
    earlier = page.read_bytes() if page.exists() else b""
    advice = "Choose another `out`, or replace it with `force`."
    if taken and not force:
        if not _OUR_PAGE.search(earlier):
            raise InputError(f"{taken[0]} is there already, and not from this command. {advice}")
        if origin and origin.encode() not in earlier:
            raise InputError(f"{out} holds a result that is not known to be this input's. {advice}")
    return existing


def _load(
    options: dict[str, Any], settings: ReadSettings, label_files: dict[str, tuple[Path, str]]
) -> Dataset:
    files, dimensions, ks = options["files"], options["dimensions"], options["k"]
    settings = replace(
        settings,
        hints=() if "hints" in label_files else settings.hints,
        truth=None if "truth" in label_files else settings.truth,
    )
    if options["graph"] or format_of(files[0]) == "edges":
        # K communities lie at the corners of a simplex, which has K - 1 dimensions.
        usual = min(max(ks[0] - 1, 1), _MOST_DIMENSIONS) if len(ks) == 1 else 2
        dataset = _embed(files, settings, dimensions or usual, options["unit_rows"])
    elif len(files) > 1:
        raise InputError(
            f"Give one file, not {listing(list(map(str, files)))}. Only a `graph` may have several."
        )
    elif dimensions:
        raise InputError("`dimensions` is for a `graph`. For a table, use `pca`.")
    else:
        dataset = read_dataset(files[0], settings)
        if _looks_like_edges(dataset.feature_names) and not settings.features:
            raise InputError(
                f"{files[0].name} looks like an edge list. If it is, add `graph`; "
                "if not, name its columns in `features`."
            )
    kept = slice(None) if dataset.kept is None else dataset.kept
    rows = len(dataset.X if dataset.kept is None else dataset.kept)
    for role, (path, column) in label_files.items():
        labels = read_labels(path, rows, dataset.notes, column, dataset.cells)[kept]
        if role == "hints":
            dataset.hints = {path.name: labels}
        else:
            dataset.truth = labels
    return dataset


def _looks_like_edges(columns: list[str]) -> bool:
    first = [name.lower() for name in columns[:2]]
    return len(columns) <= 3 and first in (["source", "target"], ["from", "to"], ["src", "dst"])


def _embed(
    files: tuple[Path, ...], settings: ReadSettings, dimensions: int, unit_rows: bool
) -> Dataset:
    """A row for each node of each snapshot, all in the first snapshot's frame."""
    import pyarrow as pa

    from kmeanslab.io.graphs import read_edges
    from kmeanslab.reduce.spectral import embed_series

    settings.check_for("edges")
    graphs = [read_edges(path, settings) for path in files]
    announce("embedding")
    embeddings = embed_series(
        [(graph.adjacency, graph.nodes) for graph in graphs], dimensions, unit_rows
    )
    X = np.vstack([embedding.points for embedding in embeddings])
    dataset = Dataset(X, numbered(dimensions), ids=np.concatenate([g.nodes for g in graphs]))
    columns = {"node": dataset.ids, **dict(zip(dataset.feature_names, X.T, strict=True))}
    names = [path.name for path in files]
    if len(set(names)) < len(names):  # such as 2023/links.txt and 2024/links.txt
        names = [path.as_posix() for path in files]
    if len(files) > 1:
        sizes = [len(graph.nodes) for graph in graphs]
        columns = {"snapshot": np.repeat(names, sizes), **columns}
    dataset.cells = with_roles(pa.table(columns), "node", dataset.feature_names)
    for name, graph in zip(names, graphs, strict=True):
        dataset.notes.append(f"{name}: {' '.join(graph.notes)}")
    return dataset
