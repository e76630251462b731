"""Reading what a finished study left in results/<study>/."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.study.store import Prepared, cell_name, from_json, grid_cell

type Row = Mapping[Any, Any]


@dataclass(frozen=True)
class View:
    """A sample of a data set in two dimensions, and its spectrum."""

    sample: np.ndarray
    columns: np.ndarray
    raw: np.ndarray
    projected: np.ndarray
    mean: np.ndarray
    components: np.ndarray
    variance_ratios: np.ndarray
    standardised_variance_ratios: np.ndarray

    def project(self, centres: np.ndarray) -> np.ndarray:
        return (centres - self.mean) @ self.components.T


class _PreparedVersion1(Prepared):
    """Version 1 had a folder for each state of a data set, with a file for each array."""

    def __init__(self, rows_file: Path, facts: dict[str, Any]) -> None:
        self.rows_file, self.info = rows_file, next(iter(facts["sources"]), {})  # for its sha256

    def array(self, name: str) -> np.ndarray | None:
        path = Path(self.rows_file).with_name(f"{name}.npy")
        return np.load(path) if path.exists() else None


class StudyOutputs:
    """The data, labels and centres of a finished study, from its folder `results/STUDY`.

    `rows`, `truth`, `ids` and `hints` take the name of a data set. `labels`, `centres` and
    `history` take a row of runs.csv, which describes one fit:

        study = StudyOutputs("results/demo_wine")
        runs = pandas.read_csv(study.runs_path)
        labels = study.labels(runs.sort_values("cost").iloc[0])

    Attributes
    ----------
    runs_path : the path of runs.csv
    manifest : the content of study.json, with the settings, versions and failures
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.runs_path = self.folder / "runs.csv"
        self.manifest: dict[str, Any] = json.loads((self.folder / "study.json").read_text())
        self._root = self.folder.resolve() / self.manifest.get("root", "../..")
        self._open = lru_cache(16)(lambda path: np.load(self._root / path))

    def rows(self, dataset: str) -> Any:
        """The data set's rows as they were clustered: scaled, and before any reduction."""
        return self._prepared(dataset).rows

    def truth(self, dataset: str) -> np.ndarray | None:
        """Each row's true class, or None if the data set has none."""
        return self._prepared(dataset).array("truth")

    def ids(self, dataset: str) -> np.ndarray | None:
        """Each row's name, or None if the data set has no `id`."""
        return self._prepared(dataset).array("ids")

    def edges(self, dataset: str) -> np.ndarray | None:
        """A graph's edges, or None for any other data set."""
        return self._prepared(dataset).array("edges")

    def hints(self, dataset: str, k: int, predictor: str | None = None) -> np.ndarray | None:
        """A predictor's labels in repeat 0, before any corruption; by default the first one's."""
        if isinstance(path := self._files(dataset)["hints"].get(str(k)), dict):
            path = path[predictor or next(iter(path))]
        return self._open(path)["clean"].astype(np.int32) if path else None

    def view(self, dataset: str) -> View:
        """The sample of rows that the study's figures draw."""
        self._prepared(dataset)
        return View(**self._open(self._files(dataset)["view"]))

    def centres(self, row: Row) -> np.ndarray:
        """A fit's centres, in the space of `rows`. The column `stored` says if they were kept."""
        return self._stored("centres", row)

    def labels(self, row: Row) -> np.ndarray:
        """A fit's cluster for each of `rows`."""
        return self._stored("labels", row).astype(np.int32)

    def history(self, row: Row) -> np.ndarray:
        """A fit's progress, as rows of (seconds, lowest cost so far)."""
        fit, name = self._cell(row)
        return fit["histories"][slice(*from_json(fit["cells"])[name].get("history", (0, 0)))]

    def outdated(self) -> list[str]:
        """The data sets whose prepared rows are no longer those that this study ran on."""
        return [name for name in self.manifest["datasets"] if not self._find(name)]

    def _files(self, dataset: str) -> dict[str, Any]:
        return self.manifest["datasets"][dataset]["files"]

    def _prepared(self, dataset: str) -> Prepared:
        if not (prepared := self._find(dataset)):
            raise InputError(
                f"{dataset} has changed or gone since the study {self.folder.name} ran, so its "
                "rows may not match that study's labels. Run the study again."
            )
        return prepared

    def _find(self, dataset: str) -> Prepared | None:
        facts, files = self.manifest["datasets"][dataset], self._files(dataset)["data"]
        with suppress(OSError, InputError):
            if isinstance(files, str):
                prepared: Prepared = _PreparedVersion1(self._root / files / "rows.npy", facts)
            else:
                prepared = Prepared(*(self._root / file for file in files))
            if prepared.info.get("checksum") == facts.get("checksum") and prepared.rows.shape:
                return prepared
        return None

    def _cell(self, row: Row) -> tuple[Any, str]:
        dataset, algorithm = str(row["dataset"]), str(row["algorithm"])
        cell: list[Any] = ["none", 0]
        if self.manifest["algorithms"][algorithm]["hinted"]:
            cell = [row["corruption_model"], row["corruption"]]
            if labels := self.manifest["datasets"][dataset].get("predictors"):  # not in version 1
                cell.insert(0, str(row["predictor"]) if len(labels) > 1 else next(iter(labels)))
        for fit in self._files(dataset)["fits"]:
            is_job = (fit["algorithm"], fit["k"], fit["reduction"]) == (
                algorithm,
                int(row["k"]),
                row["reduction"],
            )
            if is_job and all(
                _is_value(row[f"param_{key}"], value) for key, value in fit.get("grid", {}).items()
            ):
                return self._open(fit["path"]), cell_name(*cell, int(row["repeat"]))
        raise InputError(f"The study {self.folder.name} has no such cell: {dict(row)}")

    def _stored(self, what: str, row: Row) -> np.ndarray:
        fit, name = self._cell(row)
        if f"{what}/{name}" not in fit:
            raise InputError(f"The {what} of this cell are not kept: see `stored` and `status`.")
        return fit[f"{what}/{name}"]


def _is_value(cell: Any, value: Any) -> bool:
    """Whether a cell of runs.csv holds a grid's value, whatever type its column was read as."""
    with suppress(ValueError):
        return isclose(float(cell), float(grid_cell(value)), rel_tol=1e-12)
    return str(cell).lower() == str(grid_cell(value)).lower()


def failure_lines(failures: list[dict[str, Any]]) -> list[str]:
    """A sentence for each algorithm that failed, with its first cause."""
    lines = []
    for algorithm in dict.fromkeys(failure["algorithm"] for failure in failures):
        first, *others = (failure for failure in failures if failure["algorithm"] == algorithm)
        cells = first["cells"] + sum(failure["cells"] for failure in others)
        lines.append(
            f"`{algorithm}` failed in {cells:,} cell{'s' * (cells > 1)}, first on "
            f"`{first['dataset']}` at K = {first['k']}. {first['cause']}"
        )
    return lines


def raise_failures(results: Path, studies: Iterable[str]) -> None:
    """End a run with the causes, if cells of these studies failed."""
    folders = [results / name for name in studies if (results / name / "study.json").exists()]
    lines = [
        f"  {folder.name}: {line}"
        for folder in folders
        for line in failure_lines(StudyOutputs(folder).manifest.get("failures", []))
    ]
    if lines:
        heading = (
            "Some cells failed. The results hold the rest, and the next run tries these again."
        )
        raise InputError("\n".join([heading, *lines]))
