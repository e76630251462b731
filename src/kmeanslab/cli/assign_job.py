"""`kmeanslab assign`: from the files that it reads to the files that it writes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kmeanslab.cli.folder import Folder
from kmeanslab.cli.shared import Printout, size_lines
from kmeanslab.cli.streams import DASH, to_standard_output
from kmeanslab.cli.tables import placement, write_labels
from kmeanslab.errors import InputError
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings, format_of
from kmeanslab.progress import announce
from kmeanslab.report.assign_page import assign_page
from kmeanslab.segment.model import Model
from kmeanslab.segment.result import Assignment, assign, reading_for
from kmeanslab.segment.summary import summarise_assignment
from kmeanslab.segment.wording import percent


def run(
    files: tuple[Path, ...],
    options: dict[str, Any],
    settings: ReadSettings,
    typed: str,
    spell: Callable[[str], str],
) -> Printout:
    model = Model.load(options["model"])
    if format_of(files[0]) == "edges":
        raise InputError("A graph's nodes cannot be assigned. Cluster its snapshots together.")
    names = [f"labels.{options['format']}", "summary.json", "report.html"]
    folder = Folder("assign", options["out"], files, settings)
    if folder.path != DASH:
        folder.check(names, [*files, options["model"]], options["force"])
    announce("reading")
    settings = reading_for(model, settings)
    dataset = read_dataset(files[0], settings, model.encoding.features)
    dataset.notes = [spell(note) for note in dataset.notes]
    result = assign(model, dataset, settings)

    announce("writing")
    added, wrote = [placement(result.placed, model.names)], []
    if folder.path == DASH:
        with to_standard_output(names[0]) as path:
            write_labels(path, dataset, added)
    else:
        with folder.writing(names) as paths:
            write_labels(paths["labels"], dataset, added)
            page = assign_page(folder.title, result, typed)
            folder.describe(paths, page, summarise_assignment(result))
        wrote = [f"Wrote {', '.join(names)} in {folder.path}"]
    return Printout(in_short(result) + wrote, dataset.notes + result.warnings)


def in_short(result: Assignment) -> list[str]:
    model = result.model
    before = [f"({percent(size / model.sizes.sum())} when fitted)" for size in model.sizes]
    return [
        f"Assigned {result.sizes.sum():,} rows. Outliers: {result.outliers:,}.",
        *size_lines(model.names, result.sizes.tolist(), before),
        *([] if result.warnings else ["The rows look like those that the model was fitted to."]),
    ]
