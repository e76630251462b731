"""Reading what a finished study left in results/<study>/, from the folder the workflow ran in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.study.store import Prepared, cell_name, from_json

Row = Mapping[Any, Any]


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


class StudyOutputs:
    """A `row` is any mapping with the identifying columns of runs.csv."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.runs_path = self.folder / "runs.csv"
        self.manifest: dict[str, Any] = json.loads((self.folder / "study.json").read_text())
        self._root = self.folder.absolute().parents[1]
        self._open = lru_cache(16)(lambda path: np.load(self._root / path))
        self._fits = {
            (name, fit["algorithm"], fit["k"], fit["reduction"]): fit["path"]
            for name in self.manifest["datasets"]
            for fit in self._files(name)["fits"]
        }

    def rows(self, dataset: str) -> np.ndarray:
        return self._prepared(dataset).rows

    def truth(self, dataset: str) -> np.ndarray | None:
        return self._prepared(dataset).array("truth")

    def ids(self, dataset: str) -> np.ndarray | None:
        return self._prepared(dataset).array("ids")

    def edges(self, dataset: str) -> np.ndarray | None:
        return self._prepared(dataset).array("edges")

    def hints(self, dataset: str, k: int) -> np.ndarray | None:
        """The predictor's labels before any corruption."""
        path = self._files(dataset)["hints"].get(str(k))
        return self._open(path)["clean"].astype(np.int32) if path else None

    def view(self, dataset: str) -> View:
        return View(**self._open(self._files(dataset)["view"]))

    def centres(self, row: Row) -> np.ndarray:
        return self._stored("centres", row)

    def labels(self, row: Row) -> np.ndarray:
        return self._stored("labels", row).astype(np.int32)

    def history(self, row: Row) -> np.ndarray:
        fit, name = self._cell(row)
        return fit["histories"][slice(*from_json(fit["cells"])[name]["history"])]

    def _files(self, dataset: str) -> dict[str, Any]:
        return self.manifest["datasets"][dataset]["files"]

    def _prepared(self, dataset: str) -> Prepared:
        return Prepared(self._root / self._files(dataset)["data"])

    def _cell(self, row: Row) -> tuple[Any, str]:
        algorithm = str(row["algorithm"])
        path = self._fits[str(row["dataset"]), algorithm, int(row["k"]), row["reduction"]]
        hinted = self.manifest["algorithms"][algorithm]["hinted"]
        model, rate = (row["corruption_model"], row["corruption"]) if hinted else ("none", 0)
        return self._open(path), cell_name(model, rate, int(row["repeat"]))

    def _stored(self, what: str, row: Row) -> np.ndarray:
        fit, name = self._cell(row)
        if f"{what}/{name}" not in fit:
            raise InputError(f"The {what} of this cell are not kept: see the column `stored`.")
        return fit[f"{what}/{name}"]
