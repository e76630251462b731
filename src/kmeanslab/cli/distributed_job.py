"""`cluster` and `assign` with `--scheduler`: the workers read the rows, and write their labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
lazy import dask  # so that our own package is the one to say that the extra is missing

from kmeanslab.cli import assign_job, cluster_job, tables
from kmeanslab.cli.folder import PARTS, Folder
from kmeanslab.cli.shared import Printout
from kmeanslab.cli.streams import DASH
from kmeanslab.distributed.client import connected
from kmeanslab.errors import InputError
from kmeanslab.io.settings import LABEL_FILE, ReadSettings, reading
from kmeanslab.progress import announce
from kmeanslab.report.assign_page import assign_page
from kmeanslab.report.cluster_page import cluster_page
from kmeanslab.segment import distributed
from kmeanslab.segment.analysis import analyse
from kmeanslab.segment.model import Model
from kmeanslab.segment.result import assign, describe, reading_for
from kmeanslab.segment.summary import summarise, summarise_assignment
lazy from kmeanslab.cli.parts import Tally, add_up, write_part


def run(
    files: tuple[Path, ...],
    options: dict[str, Any],
    settings: ReadSettings,
    typed: str,
    spell: Callable[[str], str],
) -> Printout:
    """Only `assign` has a model among its options."""
    if len(files) > 1 or options.get("graph") or options.get("dimensions"):
        raise InputError("`scheduler` takes one Parquet folder or file, and no `graph`.")
    if options["out"] == DASH:
        raise InputError(
            "With `scheduler` the workers write the labels, so `out` must be a folder."
        )
    return (_assign if "model" in options else _cluster)(files[0], options, settings, typed, spell)


def _cluster(
    path: Path,
    options: dict[str, Any],
    settings: ReadSettings,
    typed: str,
    spell: Callable[[str], str],
) -> Printout:
    for role in ("hints", "truth"):
        if LABEL_FILE.fullmatch(options[role] or ""):
            raise InputError(f"With `scheduler`, `{role}` must name a column, not a file.")
    request = cluster_job.request_of(options)
    distributed.check_request(request, settings)
    names = [PARTS, f"centres.{options['format']}", "model.json", "summary.json", "report.html"]
    folder = Folder("cluster", options["out"], (path,), settings, has_parts=True)
    folder.check(names, [path], options["force"])
    with connected(options["scheduler"]), reading(path):
        announce("reading")
        source = distributed.open_source(path, settings)
        source.sample.notes = [spell(note) for note in source.sample.notes]
        analysis = analyse(source.sample, request, settings)
        source.use(analysis.model.encoding.features)
        encoder = distributed.Encoder.after(analysis, source.sample)
        analysis = distributed.fit_all_rows(source, analysis, encoder)
        announce("writing")
        with folder.writing(names) as paths:
            model = analysis.model
            missed = np.setdiff1d(np.arange(len(model.names)), analysis.fit.labels)
            tally = _label(source, paths["labels"], model, encoder, analysis.fit.hint_of, missed)
            if tally.examples:  # so that even a rare segment can be described
                source.add_to_sample(tally.examples)
                analysis = distributed.seen_in(source.sample, analysis, encoder)
            model.sizes, model.outliers = tally.sizes, tally.outliers
            result = describe(source.sample, analysis, settings)
            result.warnings = [spell(warning) for warning in result.warnings]
            result.profile.shares = tally.mass / tally.mass.sum()
            if not (model.encoding.only_scales and model.encoding.scaling.is_linear):
                numbers = model.encoding.numbers  # their centres are means in the file's units
                result.profile.centres[:, numbers] = tally.means()[:, numbers]
            tables.write_centres(paths["centres"], result)
            model.save(paths["model"])
            summary = summarise(result) | tally.head(source)
            folder.describe(paths, cluster_page(folder.title, result, typed), summary)
    lines = [*cluster_job.in_short(result), f"Wrote {', '.join(names)} in {folder.path}"]
    return Printout(lines, result.notes + result.warnings)


def _assign(
    path: Path,
    options: dict[str, Any],
    settings: ReadSettings,
    typed: str,
    spell: Callable[[str], str],
) -> Printout:
    model, names = Model.load(options["model"]), [PARTS, "summary.json", "report.html"]
    folder = Folder("assign", options["out"], (path,), settings, has_parts=True)
    folder.check(names, [path, options["model"]], options["force"])
    settings = reading_for(model, settings)
    with connected(options["scheduler"]), reading(path):
        announce("reading")
        source = distributed.open_source(path, settings, model.encoding.features)
        source.sample.notes = [spell(note) for note in source.sample.notes]
        announce("writing")
        with folder.writing(names) as paths:
            tally = _label(source, paths["labels"], model)
            result = assign(model, source.sample, settings)
            result = replace(result, sizes=tally.sizes, outliers=tally.outliers)
            summary = summarise_assignment(result) | tally.head(source) | {"unseen": tally.unseen}
            folder.describe(paths, assign_page(folder.title, result, typed), summary)
    lines = [*assign_job.in_short(result), f"Wrote {', '.join(names)} in {folder.path}"]
    return Printout(lines, source.sample.notes + result.warnings)


def _label(
    source: distributed.Source,
    folder: Path,
    model: Model,
    encoder: Any = None,
    hint_of: Any = None,
    missed: Any = (),
) -> Tally:
    """Have the workers write a part for each piece. The last three are those of a fit."""
    digits = len(str(source.rows))
    write = partial(write_part, folder.resolve(), digits, model, encoder, hint_of, missed)
    tallies = source.each(write)
    while len(tallies) > 1:
        tallies = [dask.delayed(add_up)(*some) for some in batched(tallies, 16, strict=False)]
    return tallies[0].compute()
