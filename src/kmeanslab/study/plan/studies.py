"""A study's fits and its table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kmeanslab.cluster.registry import ALGORITHMS
from kmeanslab.study.config.algorithms import AlgorithmSettings
from kmeanslab.study.config.studies import ClusteringStudy, Part
from kmeanslab.study.plan.code import code_of, estimator_code
from kmeanslab.study.plan.data import PASSES_PER_CENTRE, YARDSTICK_RUNS, once
from kmeanslab.study.plan.hints import HintPlan
from kmeanslab.study.plan.job import Job, RawFile, planned
from kmeanslab.study.plan.keys import KEY_LENGTH
from kmeanslab.study.plan.resources import Needs, Shape, needs_for

#: Scoring a cell takes about the memory of this many rows' labels.
_ROWS_PER_CELL = 40


class StudyPlan(HintPlan):
    @once
    def algorithms(self, study: str) -> dict[str, AlgorithmSettings]:
        return {algorithm.name: algorithm for algorithm in self.config.studies[study].algorithms}

    @once
    def fit(self, study: str, dataset: str, reduction: str, name: str, k: int) -> Job:
        """Every repeat of one algorithm, at every corruption level if it takes hints."""
        settings: ClusteringStudy = self.config.studies[study]
        algorithm = self.algorithms(study)[name]
        inputs: dict[str, Job | RawFile] = {"data": self.prepare(dataset)}
        if reduction != "none":
            inputs["reduced"] = self.reduce(dataset, reduction)
        cells = settings.repeats
        if algorithm.hinted:
            inputs["hints"] = self.predict(study, dataset, k)
            cells *= len(self.levels(study, dataset))
        options: dict[str, Any] = {
            "draws": {
                "dataset": dataset,
                "k": k,
                "seed": settings.seed,
                "repeats": settings.repeats,
            },
            "params": algorithm.params,
        }
        if algorithm.estimator:
            task, uses = "fit_estimator.fit", estimator_code(algorithm.estimator.rpartition(":")[0])
            options |= {"estimator": algorithm.estimator, "k_param": algorithm.k_param}
        else:
            task = "fit_soft.fit" if algorithm.method == "soft_kmeans" else "fit.fit"
            uses, options["method"] = (ALGORITHMS[str(algorithm.method)].module,), algorithm.method
        copies = 4 if algorithm.estimator else 1
        return planned(
            self.keys,
            task,
            f"results/{study}/fits/{dataset}/{reduction}/{name}/k{k}.{{key}}.npz",
            inputs,
            options,
            needs_for(self.shape(dataset), cells * k * PASSES_PER_CENTRE, copies),
            uses,
        )

    def fits(self, study: str, part: Part) -> Iterator[tuple[str, int, str, Job]]:
        """Algorithm, K, reduction and job, in the order of runs.csv."""
        for name in self.algorithms(study):
            for k in part.k:
                for reduction in part.reduction:
                    yield name, k, reduction, self.fit(study, part.name, reduction, name, k)

    @once
    def study_files(self, study: str) -> list[str]:
        """All that a clustering study's table and page are made from."""
        paths = []
        for dataset in self.manifest(study)["datasets"].values():
            files = dataset["files"]
            paths += [files["data"], files["view"], *files["reduced"].values()]
            paths += [path for kind in (*YARDSTICK_RUNS, "hints") for path in files[kind].values()]
            paths += [fit["path"] for fit in files["fits"]]
        return paths

    @once
    def manifest(self, study: str) -> dict[str, Any]:
        """What study.json says before anything is measured."""
        settings: ClusteringStudy = self.config.studies[study]
        first = settings.dataset[0]
        code = {name: job.code for name, _, _, job in self.fits(study, first)}
        versions = self.keys.versions(self.prepare(first.name).code)
        for entries in code.values():
            versions |= self.keys.versions(entries)
        return {
            "name": study,
            **settings.model_dump(include={"title", "description", "paper", "seed", "repeats"}),
            "settings": settings.model_dump(exclude_none=True),
            "algorithms": {
                name: algorithm.model_dump(exclude={"name", "k_param"})
                for name, algorithm in self.algorithms(study).items()
            },
            "versions": dict(sorted(versions.items())),
            "code": {name: code_of(*used).digest[:KEY_LENGTH] for name, used in code.items()},
            "datasets": {part.name: self._describe(study, part) for part in settings.dataset},
        }

    def _describe(self, study: str, part: Part) -> dict[str, Any]:
        name, seed = part.name, self.config.studies[study].seed
        return {
            "settings": self.config.datasets[name].model_dump(exclude_defaults=True),
            "sources": self.provenance(name),
            "hint_sources": self.hint_provenance(part),
            "predictor": part.predictor and part.predictor.model_dump(exclude_none=True),
            "levels": self.levels(study, name),
            "files": {
                "data": self.prepare(name).path,
                "view": self.view(name).path,
                "reduced": {r: self.reduce(name, r).path for r in part.reduction if r != "none"},
                **{
                    method: {str(k): self.yardstick(name, method, k, seed).path for k in part.k}
                    for method in YARDSTICK_RUNS
                },
                "hints": {
                    str(k): self.predict(study, name, k).path for k in part.k if part.predictor
                },
                "fits": [
                    {"algorithm": algorithm, "k": k, "reduction": reduction, "path": job.path}
                    for algorithm, k, reduction, job in self.fits(study, part)
                ],
            },
        }

    def score_needs(self, study: str) -> Needs:
        datasets = self.manifest(study)["datasets"]
        rows = max(self.shape(name).rows for name in datasets)
        levels = sum(len(d["levels"]) * len(d["files"]["fits"]) for d in datasets.values())
        cells = levels * self.config.studies[study].repeats
        return needs_for(Shape(rows + _ROWS_PER_CELL * cells, 1), passes=10_000)

    def studies_in(self, targets: Iterable[str]) -> list[str]:
        """The studies that Snakemake's targets ask for, by name or by a file of theirs."""
        wanted = set()
        for target in targets:
            parts = Path(target).parts
            name = parts[1] if len(parts) > 2 and parts[0] == "results" else target
            wanted.update(
                self.config.groups.get(name, self.config.default if name == "all" else [name])
            )
        return [name for name in self.config.studies if name in wanted] or self.config.default
