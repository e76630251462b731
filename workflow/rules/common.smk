# How rules look things up: a job's slice of the config, and the files that it reads.

import re
from functools import cache
from types import SimpleNamespace

from kmeanslab.study import checks
from kmeanslab.study import retries as job_retries
from kmeanslab.study.config.base import NAME
from kmeanslab.study.config.studies import REDUCTION
from kmeanslab.study.fingerprints import code_of
from kmeanslab.study.jobs import data as data_jobs
from kmeanslab.study.jobs import fits as fit_jobs
from kmeanslab.study.jobs import hints as hint_jobs
from kmeanslab.study.jobs import pages as page_jobs
from kmeanslab.study.jobs import pictures as picture_jobs

ASKED_FOR = set()  # the clustering studies that this run's targets lead to
SMALL_FIT_MINUTES = 3  # a group's members run one after another, so their times add up


def job_of(describe, wildcards):
    """`describe` is the rule's function in kmeanslab.study.jobs."""
    numbers = {
        key: int(value)
        for key, value in wildcards.items()
        if key in ("k", "seed", "epochs") and value.isdigit()
    }
    with startup.stopping_on_bad_input():
        return describe(SETTINGS, **dict(wildcards.items()) | numbers)


def settings_of(describe):
    return lambda wildcards: job_of(describe, wildcards).settings


def fingerprint_of(describe):
    return lambda wildcards: job_of(describe, wildcards).fingerprint


def threads_of(describe):
    return lambda wildcards: job_of(describe, wildcards).needs.threads


def needs_of(describe):
    """Memory and run time, which double with each retry."""

    def mem_mb(wildcards, attempt):
        return job_of(describe, wildcards).needs.mem_mb * 2 ** (attempt - 1)

    def runtime(wildcards, attempt):
        grouped = describe is fit_jobs.fit and group_if_small(wildcards)
        minutes = SMALL_FIT_MINUTES if grouped else job_of(describe, wildcards).needs.minutes
        return minutes * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def group_if_small(wildcards):
    return "fits" if job_of(fit_jobs.fit, wildcards).needs.is_small else None


def studies_of(kind):
    """A wildcard constraint for the studies of one kind."""
    names = [name for name, study in SETTINGS.studies.items() if study.kind == kind]
    return "|".join(map(re.escape, names)) or "(?!)"


def path_of(pattern, **wildcards):
    return str(pattern).format(**wildcards)


def results_folder():
    return Path(rules.index.output.done).parents[1]


def users_files(describe):
    """Their content is in the fingerprint, so their dates don't count.

    Snakemake would take {x} or <x> in a name for a wildcard, so such a file is no input.
    """
    return lambda wildcards: [
        ancient(path) for path in job_of(describe, wildcards).files if not re.search("[{}<>]", path)
    ]


def downloads(describe):
    """Not `ancient`: while a job is due, Snakemake doesn't check the params of those after it."""

    def checked(name):
        path = path_of(rules.fetch.output.file, file=name)
        with startup.stopping_on_bad_input():
            checks.check_download(SETTINGS, name, Path(path))
        return path

    return lambda wildcards: [checked(name) for name in job_of(describe, wildcards).downloads]


def predictor_of(wildcards):
    return SETTINGS.studies[wildcards.study].predictor_of(wildcards.dataset, wildcards.predictor)


def hints_taken(w):
    predictors = job_of(fit_jobs.fit, w).settings["predictors"]
    return expand(
        rules.predict.output, study=w.study, dataset=w.dataset, predictor=predictors, k=w.k
    )


def features_of_images(wildcards):
    is_images = SETTINGS.datasets[wildcards.dataset].format == "cifar10n"
    return expand(rules.image_features.output, dataset=wildcards.dataset) if is_images else []


def attempt_at(rule_name):
    """A param that changes when the job's cells failed, or when code that it loaded has changed."""
    return lambda w: job_retries.attempt(path_of(getattr(rules, rule_name).output[0], **w))


def reference_data(wildcards):
    name = getattr(predictor_of(wildcards), "reference", [])
    return expand(rules.prepare.output, dataset=name)


def clustered_data(wildcards):
    """The k-means labels that the predictors `noisy` and `nearest_neighbour` start from."""
    predictor = predictor_of(wildcards)
    name = wildcards.dataset if predictor.kind == "noisy" else getattr(predictor, "reference", [])
    seed = SETTINGS.studies[wildcards.study].seed
    return expand(rules.yardstick.output, dataset=name, method="kmeans", seed=seed, k=wildcards.k)


def trained_network(wildcards):
    network = predictor_of(wildcards)
    if network.weights:
        return []
    images = SETTINGS.datasets[network.training].sample or "all"
    return expand(
        rules.train_resnet18.output, dataset=network.training, epochs=network.epochs, images=images
    )


@cache
def study_files(study):
    """For each data set of a clustering study, the files that its table is made from."""
    with startup.stopping_on_bad_input():
        checks.check_study(SETTINGS, study)
    ASKED_FOR.add(study)
    own, files = SETTINGS.studies[study], {}
    for part in own.dataset:
        at = {"study": study, "dataset": part.name, "seed": own.seed}
        files[part.name] = {
            "data": [path_of(file, **at) for file in rules.prepare.output],
            "view": path_of(rules.view.output.view, **at),
            "reduced": {
                name: [path_of(file, reduction=name, **at) for file in rules.reduce.output]
                for name in part.reduction
                if name != "none"
            },
            **{
                method: {
                    str(k): path_of(rules.yardstick.output.costs, method=method, k=k, **at)
                    for k in part.k
                }
                for method in data_jobs.YARDSTICK_RUNS
            },
            "hints": {
                str(k): {
                    one.label: path_of(rules.predict.output.hints, predictor=one.label, k=k, **at)
                    for one in part.predictor
                }
                for k in part.k
                if part.predictor
            },
            "fits": [
                fit
                | {"path": path_of(rules.fit.output.fit, **fit, **at)}
                | {"algorithm": algorithm.name, "grid": point}
                for fit in own.fits(part.name)
                for algorithm, point in [own.variants[fit["algorithm"]]]
            ],
            "metrics": {
                metric.name: path_of(rules.user_metric.output.scores, metric=metric.name, **at)
                for metric in own.metrics
            },
        }
    return files


def every(*kinds):
    """A study's files of some of the kinds that `study_files` lists, or one data set's."""

    def paths(entry):
        entry = list(entry.values()) if isinstance(entry, dict) else entry
        return [entry] if isinstance(entry, str) else [p for item in entry for p in paths(item)]

    def files(wildcards):
        datasets = study_files(wildcards.study)
        chosen = (
            [datasets[wildcards.dataset]] if hasattr(wildcards, "dataset") else datasets.values()
        )
        found = [own | {"fits": [fit["path"] for fit in own["fits"]]} for own in chosen]
        return paths([own[kind] for own in found for kind in kinds])

    return files


def study_results(study):
    """What a study's page is drawn from."""
    own = SETTINGS.studies[study]
    if own.kind == "blobs":
        return expand(rules.fit_blobs.output, study=study)
    if own.kind == "images":
        fits = expand(rules.fit_image.output, study=study, image=own.named)
        return fits + expand(rules.score_images.output, study=study)
    stored = every("data", "view", "fits")(SimpleNamespace(study=study))
    return stored + expand(rules.score.output, study=study)


def everything_of(target):
    """Snakemake remakes a deleted file only if a target asks for it, so this lists all users read."""

    def files(wildcards):
        studies = SETTINGS.targets[target]
        if not (results_folder() / "report.html").exists():
            Path(path_of(rules.index.output.done, target=target)).unlink(missing_ok=True)
        return [
            *(path for study in studies for path in study_results(study)),
            *expand(rules.page.output, study=studies),
            *expand(rules.index.output, target=target),
        ]

    return files
