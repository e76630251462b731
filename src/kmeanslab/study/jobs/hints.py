"""The jobs that make a study's hints."""

from functools import cache
from typing import Any

from kmeanslab.io.settings import format_of
from kmeanslab.study.config.load import Config
from kmeanslab.study.config.predictors import (
    Classifier,
    Column,
    File,
    NearestNeighbour,
    Noisy,
    ResNet18,
    Truth,
)
from kmeanslab.study.jobs.data import prepare, shape, yardstick
from kmeanslab.study.jobs.job import (
    NETWORK_THREADS,
    PRETRAINED,
    TASKS,
    Job,
    describe_job,
    provenance,
    users_code,
)
from kmeanslab.study.resources import Needs, needs_for

_TABLES = ("text", "excel", "parquet")


@cache
def predict(config: Config, study: str, dataset: str, predictor: str, k: Any) -> Job:
    own, code = config.studies[study], None
    after, files, downloads = [prepare(config, dataset)], [], []
    options: dict[str, Any] = {}
    match entry := own.predictor_of(dataset, predictor):
        case Truth():
            name, options["labelled"] = "predict:truth", entry.labelled
        case Classifier():
            name, code = "predict_classifier:classifier", users_code(entry.estimator)
            options = entry.model_dump(include={"estimator", "params", "labelled"})
        case Noisy():
            name = "predict:noisy"
            after.append(yardstick(config, dataset, "kmeans", k, own.seed))
        case NearestNeighbour(reference=reference):
            name = "predict:nearest_neighbour"
            after.append(yardstick(config, reference, "kmeans", k, own.seed))
        case Column():
            name, options["name"] = "predict:column", entry.name
        case File(source=str(source)):
            name, downloads = "predict_file:resnet110", [source]
        case File(path=str(path)):
            name, files = "predict_file:users_file", [path]
            options |= {"path": path, "column": entry.column}
            table = config.datasets[dataset]
            if table.is_users_format and format_of(table.path[0]) in _TABLES:
                options |= {"table": table.path[0], "reading": table.reading()}
        case _:
            name = "predict:classified"
            after.append(classify(config, study, dataset, predictor))
    levels = sorted(level[1:] for level in own.levels(dataset) if level[0] == predictor)
    settings = {"predictor": f"{TASKS}.{name}", "options": options}
    settings |= {"draws": own.draws(dataset, k), "levels": levels}
    modules = f"{TASKS}.predict", f"{TASKS}.{name.partition(':')[0]}"
    needs = needs_for(shape(config, dataset), 10 * len(levels) * own.repeats)
    return describe_job(config, modules, settings, needs, after, files, downloads, code)


@cache
def classify(config: Config, study: str, dataset: str, predictor: str) -> Job:
    network = config.studies[study].predictor_of(dataset, predictor)
    after = [prepare(config, dataset)]
    if not network.weights:
        after.append(train(config, network.training, network.epochs))
    settings = {"weights": network.weights, "classes": network.classes}
    needs = Needs(NETWORK_THREADS, 4000, 10 + shape(config, dataset).rows // 1000)
    files = [network.weights] if network.weights else []
    return describe_job(config, [f"{TASKS}.classify"], settings, needs, after, files)


@cache
def train(config: Config, dataset: str, epochs: int, **_: Any) -> Job:
    """It reads the archive itself: an edit to our kernels must not cost a training."""
    own = config.datasets[dataset]
    settings = {"paths": own.path, "epochs": epochs, "sample": own.sample}
    needs = Needs(NETWORK_THREADS, 6000, 10 + epochs * shape(config, dataset).rows // 1000)
    downloads = [PRETRAINED, *own.source]
    return describe_job(config, [f"{TASKS}.train"], settings, needs, (), own.path, downloads)


def hint_provenance(config: Config, study: str, dataset: str) -> list[dict[str, Any]]:
    """The files besides the data set's that its hints come from."""
    part, jobs = config.studies[study].part(dataset), []
    for predictor in part.predictor:
        match predictor:
            case NearestNeighbour(reference=reference):
                jobs.append(prepare(config, reference))
            case File(label=label):
                jobs.append(predict(config, study, dataset, label, part.k[0]))
            case ResNet18(weights=None, training=training, epochs=epochs):
                jobs.append(train(config, training, epochs))
            case ResNet18(label=label):
                jobs.append(classify(config, study, dataset, label))
    return provenance(config, *jobs)
