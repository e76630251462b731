"""All that is needed to put new rows into segments, and its file model.json."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy import ndarray

from kmeanslab.arrays import as_rows
from kmeanslab.cluster.assign import nearest, own_distances
from kmeanslab.cluster.cosine import to_sphere
from kmeanslab.cluster.rows import as_any_rows
from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing
from kmeanslab.io.dataset import Feature
from kmeanslab.reduce.pca import Axes
from kmeanslab.reduce.scaling import Scaling
from kmeanslab.segment.drift import Histogram
from kmeanslab.segment.encode import Encoding
lazy from kmeanslab.cluster.guided import from_dict, to_dict

if TYPE_CHECKING:
    from kmeanslab.cluster.guided import Predictor

FORMAT, VERSION = "kmeanslab model", 1
_EDITABLE = ("names", "checksum")  # users may rename their segments


class Placed(NamedTuple):
    """For each row: its segment, its distance to that centre, and whether that is unusually far."""

    labels: ndarray
    distances: ndarray
    outliers: ndarray


def distances_to(Z: Any, centres: ndarray, labels: ndarray, metric: str) -> ndarray:
    """Each encoded row's distance to its own centre. Under cosine, that is 1 − cos."""
    squared = own_distances(Z, centres, labels)
    return squared / 2 if metric == "cosine" else np.sqrt(squared)


def zero_rows(Z: Any, metric: str) -> ndarray:
    """The numbers of the rows that the metric can't compare, as they have no direction."""
    return np.flatnonzero(to_sphere(Z)[1]) if metric == "cosine" else np.empty(0, np.int64)


def placed_at(labels: ndarray, distances: ndarray, limits: ndarray, zeros: ndarray) -> Placed:
    """A row of zeros is at 1 from every centre, and is an outlier wherever it was put."""
    outliers = distances > limits[labels]
    distances[zeros], outliers[zeros] = 1, True
    return Placed(labels, distances, outliers)


@dataclass
class Model:
    encoding: Encoding
    centres: ndarray  # in the encoded space
    names: list[str]
    limits: ndarray  # for each segment, the distance beyond which a row is an outlier
    #: What the fitted rows were like, to tell drift by.
    sizes: ndarray
    outliers: int
    histograms: list[Histogram]
    #: With `guided`, this places a row instead of the nearest centre, after any `axes`.
    predictor: Predictor | None = None
    axes: Axes | None = None
    missing_values: tuple[str, ...] = ()
    #: The limits on size that the fit met. New rows go to the nearest centre regardless.
    min_size: float | None = None
    max_size: float | None = None

    @property
    def has_size_limits(self) -> bool:
        return self.min_size is not None or self.max_size is not None

    def place(self, X: Any) -> Placed:
        """Assign rows that were read with the encoding's features."""
        X = as_any_rows(X, "The data") if self.encoding.is_sparse else X
        metric, zeros = self.encoding.metric, []
        labels, distances = np.empty(len(X), np.int32), np.empty(len(X))
        for rows in self.encoding.blocks(X):
            Z = self.encoding.apply(X[rows])
            if self.predictor is None:
                labels[rows] = nearest(Z, self.centres)
            else:
                seen = Z if self.axes is None else as_rows(self.axes.project(Z))
                labels[rows] = self.predictor.predict(seen)
            distances[rows] = distances_to(Z, self.centres, labels[rows], metric)
            zeros.append((rows.start or 0) + zero_rows(Z, metric))
        if self.predictor is None:
            labels[np.concatenate(zeros)] = 0
        return placed_at(labels, distances, self.limits, np.concatenate(zeros))

    def save(self, path: str | os.PathLike[str]) -> None:
        content = {name: getattr(self, name) for name in self.__dataclass_fields__}
        if self.predictor is not None:
            content["predictor"] = to_dict(self.predictor)
        plain = json.loads(json.dumps(content, default=_plain, allow_nan=False))
        plain = {"format": FORMAT, "version": VERSION, "names": self.names, **plain}
        plain["checksum"] = _checksum(plain)
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in plain.items())
        with writing(path) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        """Read a model's file, or the model.json in a folder."""
        path = Path(path, "model.json") if Path(path).is_dir() else Path(path)
        if not path.exists():
            raise InputError(f"{path} does not exist. `kmeanslab cluster` writes a model.json.")
        try:
            plain = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged, or is no model: it is not JSON.") from error
        if not isinstance(plain, dict) or plain.get("format") != FORMAT:
            raise InputError(f"{path} is not a kmeanslab model.")
        if isinstance(plain.get("version"), int) and plain["version"] > VERSION:
            raise InputError(
                f"{path} is from a later version of kmeanslab: its format is {plain['version']}, "
                f"and this version reads up to {VERSION}. Upgrade kmeanslab."
            )
        try:
            if plain.get("checksum") != _checksum(plain):
                raise ValueError("its checksum does not match, and only the names may be edited")
            return _restore(plain)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged: {error}.") from error


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, ndarray | np.generic) else asdict(value)


def _checksum(plain: dict[str, Any]) -> str:
    """Of the values, so that it outlasts a tool that indents the file or writes 1.0 as 1."""
    fixed = {key: value for key, value in plain.items() if key not in _EDITABLE}
    text = json.dumps(json.loads(json.dumps(fixed), parse_int=float), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _with_arrays(plain: dict[str, Any]) -> dict[str, Any]:
    return {k: np.array(v, np.float64) if isinstance(v, list) else v for k, v in plain.items()}


def _restore(plain: dict[str, Any]) -> Model:
    saved = plain["encoding"]
    parts = {
        "features": [Feature(**feature) for feature in saved["features"]],
        "scaling": Scaling(**_with_arrays(saved["scaling"])),
        "shares": [np.array(shares, np.float64) for shares in saved["shares"]],
    }
    model = Model(
        Encoding(**saved | parts),
        np.array(plain["centres"], np.float64),
        plain["names"],
        np.array(plain["limits"], np.float64),
        np.array(plain["sizes"], np.int64),
        plain["outliers"],
        [Histogram(**_with_arrays(each)) for each in plain["histograms"]],
        axes=plain["axes"] and Axes(**_with_arrays(plain["axes"])),
        missing_values=tuple(plain["missing_values"]),
        min_size=plain.get("min_size"),
        max_size=plain.get("max_size"),
    )
    if plain["predictor"] is not None:
        model.predictor = from_dict(plain["predictor"])
    k, names = len(model.centres), model.names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("its names must be a list of texts")
    if not len(names) == len(set(names)) == k:
        raise ValueError(f"it needs {k} different names")
    if model.centres.shape != (k, len(model.encoding.owners)) or model.limits.shape != (k,):
        raise ValueError("its centres do not fit its columns")
    return model
