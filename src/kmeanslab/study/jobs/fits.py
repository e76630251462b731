"""A clustering study's fits, and the table that collects them."""

import math
import sys
from functools import cache
from pathlib import Path
from typing import Any

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.load import Config
from kmeanslab.study.fingerprints import PACKAGE, code_of, parse
from kmeanslab.study.jobs.data import YARDSTICK_RUNS, prepare, reduce, shape, view, yardstick
from kmeanslab.study.jobs.hints import hint_provenance, predict
from kmeanslab.study.jobs.job import PASSES_PER_CENTRE, TASKS, Job, describe_job, provenance
from kmeanslab.study.resources import Shape, needs_for

#: Scoring a cell takes about the memory of this many rows' labels.
_ROWS_PER_CELL = 40


@cache
def fit(config: Config, study: str, dataset: str, reduction: str, algorithm: str, k: int) -> Job:
    own = config.studies[study]
    entry, cells = own.algorithm(algorithm), own.repeats
    after = [prepare(config, dataset)]
    if reduction != "none":
        after.append(reduce(config, dataset, reduction))
    if entry.hinted:
        after.append(predict(config, study, dataset, k))
        cells *= len(own.levels(dataset))
    settings = {"draws": own.draws(dataset, k), "params": dict(sorted(entry.params.items()))}
    size, passes = shape(config, dataset), cells * k * PASSES_PER_CENTRE
    if not entry.estimator:
        modules = f"{TASKS}.fit", ALGORITHMS[entry.method].module
        settings["method"] = entry.method
        return describe_job(config, modules, settings, needs_for(size, passes), after)

    # What else the estimator imports is known only once it has run: see `study.retries`.
    home = entry.estimator.rpartition(":")[0]
    code = [sys.prefix, str(PACKAGE), parse(Path(home))[0] if home.endswith(".py") else home]
    settings |= entry.model_dump(include={"estimator", "k_param", "timeout"})
    needs = needs_for(size, passes, copies=4)
    needs = needs._replace(minutes=needs.minutes + 1 + math.ceil(cells * (entry.timeout or 0) / 60))
    return describe_job(config, [f"{TASKS}.fit_estimator"], settings, needs, after, also=code)


@cache
def score(config: Config, study: str) -> Job:
    """Its settings are what study.json says before anything is measured."""
    own, after, code = config.studies[study], [], {}
    for part in own.dataset:
        after += [prepare(config, part.name), view(config, part.name)]
        for k in part.k:
            after += [yardstick(config, part.name, name, k, own.seed) for name in YARDSTICK_RUNS]
            after += [predict(config, study, part.name, k)] if part.predictor else []
        for cell in own.fits(part.name):
            after.append(fit(config, study, part.name, **cell))
            code[cell["algorithm"]] = code_of(*after[-1].modules).digest
    manifest = {
        "name": study,
        **own.model_dump(include={"title", "description", "paper", "seed", "repeats"}),
        "settings": own.model_dump(exclude_none=True),
        "algorithms": {a.name: a.model_dump(exclude={"name", "k_param"}) for a in own.algorithms},
        "versions": code_of(*sorted({name for job in after for name in job.modules})).versions,
        "code": code,
        "datasets": {part.name: _describe(config, study, part.name) for part in own.dataset},
    }
    rows = max(shape(config, part.name).rows for part in own.dataset)
    cells = own.repeats * sum(len(own.levels(p.name)) * len(own.fits(p.name)) for p in own.dataset)
    needs = needs_for(Shape(rows + _ROWS_PER_CELL * cells, 1), passes=10_000)
    return describe_job(config, [f"{TASKS}.score"], manifest, needs, after)


def _describe(config: Config, study: str, dataset: str) -> dict[str, Any]:
    predictor = config.studies[study].part(dataset).predictor
    return {
        "settings": config.datasets[dataset].model_dump(exclude_defaults=True),
        "sources": provenance(config, prepare(config, dataset)),
        "hint_sources": hint_provenance(config, study, dataset),
        "predictor": predictor and predictor.model_dump(exclude_none=True),
        "levels": config.studies[study].levels(dataset),
    }
