"""`kmeanslab cluster`: from the files that it reads to the files that it writes."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kmeanslab.cli.folder import Folder
from kmeanslab.cli.shared import Printout, size_lines
from kmeanslab.cli.streams import DASH, to_standard_output
from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, listing, numbered, with_roles
from kmeanslab.io.read import read_dataset, read_labels
from kmeanslab.io.settings import LABEL_FILE, ReadSettings, format_of
from kmeanslab.progress import announce
from kmeanslab.segment.request import Request

if TYPE_CHECKING:
    from kmeanslab.io.label_files import Earlier
    from kmeanslab.segment.result import Segmentation

_MOST_DIMENSIONS = 50  # of a graph's embedding, unless more are asked for


def run(
    files: tuple[Path, ...],
    options: dict[str, Any],
    settings: ReadSettings,
    typed: str,
    spell: Callable[[str], str],
) -> Printout:
    """Do the work, and return what to print. `spell` turns settings' names into options."""
    label_files = {
        role: (Path(match["path"]), match["column"])
        for role in ("hints", "truth")
        if (match := LABEL_FILE.fullmatch(options[role] or ""))
    }
    settings = replace(
        settings,
        hints=() if "hints" in label_files else settings.hints,
        truth=None if "truth" in label_files else settings.truth,
    )
    form, inputs = options["format"], [*files, *(path for path, _ in label_files.values())]
    names = [f"labels.{form}", f"centres.{form}", "model.json", "summary.json", "report.html"]
    folder, scratch = Folder("cluster", options["out"], files, settings), None
    if folder.path != DASH:
        scratch = folder.check(names, inputs, options["force"])
    announce("reading")
    dataset = _load(files, options, settings)
    earlier = _add_labels(dataset, label_files)
    if earlier and folder.path != DASH:
        names.insert(2, f"changes.{form}")
        folder.check(names, inputs, options["force"])
    dataset.notes = [spell(note) for note in dataset.notes]

    # Only now, so that a fault in the file is reported without waiting for Numba.
    from kmeanslab.cli import tables
    from kmeanslab.report.cluster_page import cluster_page
    from kmeanslab.segment.result import segment
    from kmeanslab.segment.summary import summarise

    result = segment(dataset, request_of(options), settings, scratch, earlier)
    result.warnings = [spell(warning) for warning in result.warnings]
    analysis, lines = result.analysis, in_short(result)
    added = [tables.placement(analysis.placed, analysis.names)]
    added += tables.hints_and_memberships(analysis)
    if folder.path == DASH:
        with to_standard_output(names[0]) as path:
            tables.write_labels(path, dataset, added)
    else:
        with folder.writing(names) as paths:
            tables.write_labels(paths["labels"], dataset, added)
            tables.write_centres(paths["centres"], result)
            if result.refresh:
                tables.write_table(paths["changes"], result.refresh.changes)
            analysis.model.save(paths["model"])
            folder.describe(paths, cluster_page(folder.title, result, typed), summarise(result))
        lines.append(f"Wrote {', '.join(names)} in {folder.path}")
    return Printout(lines, result.notes + result.warnings)


def request_of(options: dict[str, Any]) -> Request:
    choices = {key.name: options[key.name] for key in fields(Request) if key.name != "ks"}
    return Request(options["k"], **choices)


def in_short(result: Segmentation) -> list[str]:
    from kmeanslab.segment.wording import sparse_columns

    analysis, profile, findings = result.analysis, result.profile, result.findings
    choice, k = analysis.choice, len(analysis.names)
    first = [findings.pop(0)] if choice and not choice.is_clear else []
    runners_up = [
        f"K = {option.k} ({', '.join(f'{share:.0%}' for share in option.shares)})"
        for option in (choice.options[1:3] if choice else [])
        if option.k <= 12
    ]
    names = result.dataset.feature_names
    columns = sparse_columns(result.dataset) if result.dataset.is_sparse else listing(names, 12)
    return [
        *first,
        f"Clustered {profile.sizes.sum():,} rows on {columns}.",
        f"\nK = {k}, cost {analysis.fit.cost:.7g}, "
        f"{profile.explained:.1%} of the variance explained",
        *size_lines(
            analysis.names,
            profile.sizes.tolist(),
            [profile.description(i) for i in range(min(k, 20))],
        ),
        "",
        *findings,
        *([f"Runners-up: {'; '.join(runners_up)}."] if runners_up else []),
        *([f"Outliers: {analysis.model.outliers:,}."] if analysis.model.outliers else []),
    ]


def _load(files: tuple[Path, ...], options: dict[str, Any], settings: ReadSettings) -> Dataset:
    dimensions, ks = options["dimensions"], options["k"]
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
        if _looks_like_edges(dataset.feature_names) and not (settings.features or settings.text):
            raise InputError(
                f"{files[0].name} looks like an edge list. If it is, add `graph`; "
                "if not, name its columns in `features`."
            )
    return dataset


def _add_labels(dataset: Dataset, label_files: dict[str, tuple[Path, str]]) -> Earlier | None:
    """Read hints and truth from their files. Hints that go by id count as an earlier result."""
    kept, rows = slice(None) if dataset.kept is None else dataset.kept, dataset.rows_in_file
    matched = []
    for role, (path, column) in label_files.items():
        keep = (lambda *match: matched.append(match)) if role == "hints" else None
        labels = read_labels(path, rows, dataset.notes, column, dataset.cells, keep)[kept]
        if role == "hints":
            dataset.hints = {path.name: labels}
        else:
            dataset.truth = labels
    if not matched:
        return None

    from kmeanslab.io.label_files import as_earlier

    return as_earlier(dataset, *matched[0])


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
    dataset.one_unit = True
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
