"""The jobs that make a study's hints."""

from typing import Any

from kmeanslab.errors import InputError
from kmeanslab.io.settings import format_of
from kmeanslab.study.config.predictors import Column, File, NearestNeighbour, Noisy, ResNet18
from kmeanslab.study.config.studies import ClusteringStudy, Part
from kmeanslab.study.plan.data import DataPlan, once
from kmeanslab.study.plan.job import Job, RawFile, planned
from kmeanslab.study.plan.resources import Needs, needs_for

PRETRAINED = "resnet18.a1_in1k.safetensors"
_NETWORK_THREADS = 8
_TABLES = ("text", "excel", "parquet")


class HintPlan(DataPlan):
    def part(self, study: str, dataset: str) -> Part:
        return next(part for part in self.config.studies[study].dataset if part.name == dataset)

    def levels(self, study: str, dataset: str) -> list[tuple[str, float]]:
        """Each corruption model with each rate; one level without hints."""
        part, models = self.part(study, dataset), self.config.studies[study].corruption_model
        if not part.predictor:
            return [("none", 0.0)]
        return [(model, rate) for model in models for rate in part.corruption]

    @once
    def predict(self, study: str, dataset: str, k: int) -> Job:
        """The predictor's hints, and their corruption for every level and repeat."""
        settings: ClusteringStudy = self.config.studies[study]
        inputs: dict[str, Job | RawFile] = {"data": self.prepare(dataset)}
        options: dict[str, Any] = {}
        match predictor := self.part(study, dataset).predictor:
            case Noisy():
                task, inputs["clustered"] = (
                    "predict.noisy",
                    self.yardstick(dataset, "kmeans", k, settings.seed),
                )
            case NearestNeighbour(reference=reference):
                task, inputs["reference"] = "predict.nearest_neighbour", self.prepare(reference)
                inputs["clustered"] = self.yardstick(reference, "kmeans", k, settings.seed)
            case Column(name=column):
                task, options["name"] = "predict.column", column
            case File(source=str(source)):
                task, inputs["file"] = "predict_file.resnet110", self.download(source)
            case File(path=str(path)):
                task, inputs["file"] = "predict_file.users_file", self.user_file(path)
                options["column"] = predictor.column
                own = self.config.datasets[dataset]
                if own.is_users_format and format_of(own.path[0]) in _TABLES:
                    inputs["table"], options["reading"] = self.user_file(own.path[0]), own.reading()
            case ResNet18():
                task, inputs["probabilities"] = "predict.classified", self.classify(study, dataset)
            case _:
                raise InputError(f"The study {study} has no predictor for {dataset}.")
        levels = sorted(self.levels(study, dataset))
        draws = {"dataset": dataset, "k": k, "seed": settings.seed, "repeats": settings.repeats}
        return planned(
            self.keys,
            task,
            f"results/{study}/hints/{dataset}/k{k}.{{key}}.npz",
            inputs,
            options | {"draws": draws | {"levels": levels}},
            needs_for(self.shape(dataset), 10 * len(levels) * settings.repeats),
        )

    def hint_provenance(self, part: Part) -> list[dict[str, Any]]:
        """The files besides the data set's that its hints come from."""
        match part.predictor:
            case NearestNeighbour(reference=reference):
                return self.provenance(reference)
            case File(source=str(source)):
                return [self.describe_source(source)]
            case File(path=str(path)) | ResNet18(weights=str(path)):
                return [self.describe_file(path)]
            case ResNet18(training=training):
                return [*self.provenance(training), self.describe_source(PRETRAINED)]
        return []

    def network(self, study: str, dataset: str) -> ResNet18:
        predictor = self.part(study, dataset).predictor
        assert isinstance(predictor, ResNet18)
        return predictor

    @once
    def classify(self, study: str, dataset: str) -> Job:
        network = self.network(study, dataset)
        weights = (
            self.user_file(network.weights)
            if network.weights
            else self.train(network.training, network.epochs)
        )
        return planned(
            self.keys,
            "network.classify",
            f"results/{study}/hints/{dataset}/probabilities.{{key}}.npy",
            {"data": self.prepare(dataset), "weights": weights},
            {"classes": network.classes},
            Needs(_NETWORK_THREADS, 4000, 10 + self.shape(dataset).rows // 1000),
        )

    @once
    def train(self, dataset: str, epochs: int) -> Job:
        """It reads the archive itself: an edit to our kernels must not cost a training."""
        settings = self.config.datasets[dataset]
        if settings.format != "cifar10_train":
            raise InputError(f"The network trains on the format cifar10_train; {dataset} is not.")
        archive = (self.download if settings.source else self.user_file)(self.files(dataset)[0])
        return planned(
            self.keys,
            "training.train",
            f"data/models/{dataset}/epochs{epochs}.{{key}}.safetensors",
            {"archive": archive, "pretrained": self.download(PRETRAINED)},
            {"epochs": epochs, "sample": settings.sample},
            Needs(_NETWORK_THREADS, 6000, 10 + epochs * self.shape(dataset).rows // 1000),
        )
