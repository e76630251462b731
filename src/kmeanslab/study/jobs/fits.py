"""A clustering study's fits, and the table that collects them."""

import math
from functools import cache
from typing import Any

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.load import Config
from kmeanslab.study.fingerprints import code_of
from kmeanslab.study.jobs.data import YARDSTICK_RUNS, prepare, reduce, shape, view, yardstick
from kmeanslab.study.jobs.hints import hint_provenance, predict
from kmeanslab.study.jobs.job import TASKS, Job, describe_job, passes_for, provenance, users_code
from kmeanslab.study.resources import Shape, needs_for

#: Scoring a cell takes about the memory of this many rows' labels.
_ROWS_PER_CELL = 40


@cache
def fit(config: Config, study: str, dataset: str, reduction: str, algorithm: str, k: Any) -> Job:
    own = config.studies[study]
    entry, point = own.variants[algorithm]
    predictors = sorted(one.label for one in own.part(dataset).predictor if entry.hinted)
    after = [prepare(config, dataset), *(predict(config, study, dataset, p, k) for p in predictors)]
    if reduction != "none":
        after.append(reduce(config, dataset, reduction))
    settings = {"draws": own.draws(dataset, k), "predictors": predictors}
    settings["params"] = dict(sorted((entry.params | point).items()))
    cells = own.repeats * (len(own.levels(dataset)) if entry.hinted else 1)
    size, passes = shape(config, dataset), cells * passes_for(k)
    if not entry.estimator:
        modules = f"{TASKS}.fit", ALGORITHMS[entry.method].module
        settings["method"] = entry.method
        if settings["params"].get("metric") == "euclidean" and entry.method != "soft_kmeans":
            settings["params"]["metric"] = config.datasets[dataset].metric
        return describe_job(config, modules, settings, needs_for(size, passes), after)

    settings |= entry.model_dump(include={"estimator", "k_param", "timeout"})
    code = users_code(entry.estimator)
    needs = needs_for(size, passes, copies=4)
    needs = needs._replace(minutes=needs.minutes + 1 + math.ceil(cells * (entry.timeout or 0) / 60))
    return describe_job(config, [f"{TASKS}.fit_estimator"], settings, needs, after, also=code)


@cache
def user_metric(config: Config, study: str, dataset: str, metric: str) -> Job:
    own = config.studies[study]
    function = next(entry.function for entry in own.metrics if entry.name == metric)
    settings = {"key": f"studies.{study}.metrics: {metric}", "function": function}
    after = [fit(config, study, dataset, **job) for job in own.fits(dataset)]
    cells = own.repeats * len(own.levels(dataset)) * len(after)
    needs = needs_for(shape(config, dataset), cells * passes_for(10), copies=4)
    modules = [f"{TASKS}.metric"]
    return describe_job(config, modules, settings, needs, after, also=users_code(function))


@cache
def score(config: Config, study: str) -> Job:
    """Its settings are what study.json says before anything is measured."""
    own, after, code = config.studies[study], [], {}
    for part in own.dataset:
        after += [prepare(config, part.name), view(config, part.name)]
        for k in part.k:
            after += [yardstick(config, part.name, name, k, own.seed) for name in YARDSTICK_RUNS]
            after += [predict(config, study, part.name, one.label, k) for one in part.predictor]
        after += [user_metric(config, study, part.name, metric.name) for metric in own.metrics]
        for cell in own.fits(part.name):
            after.append(fit(config, study, part.name, **cell))
            code[own.variants[cell["algorithm"]][0].name] = code_of(*after[-1].modules).digest
    manifest = {
        "name": study,
        **own.model_dump(include={"title", "description", "paper", "seed", "repeats", "rank_by"}),
        "metrics": {metric.name: metric.model_dump(exclude={"name"}) for metric in own.metrics},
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
    own = config.studies[study].part(dataset).predictor
    predictors = {one.label: one.model_dump(exclude_none=True) for one in own}
    return {
        "settings": config.datasets[dataset].model_dump(exclude_defaults=True),
        "sources": provenance(config, prepare(config, dataset)),
        "hint_sources": hint_provenance(config, study, dataset),
        "predictor": next(iter(predictors.values()), None),
        "predictors": predictors,
        "levels": config.studies[study].levels(dataset),
    }
