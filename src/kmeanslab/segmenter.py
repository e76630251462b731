"""`Segmenter`: what `kmeanslab cluster` and `kmeanslab assign` do, on a data frame."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from kmeanslab.arrays import as_seed, as_weights
from kmeanslab.cluster.registry import METRICS, is_count
from kmeanslab.cluster.rows import is_sparse
from kmeanslab.errors import InputError
from kmeanslab.estimators.base import all_or_nothing, check_choice
from kmeanslab.io.dataset import Dataset
from kmeanslab.io.frames import frame_table
from kmeanslab.io.labels import to_labels
from kmeanslab.io.read import check_kind
from kmeanslab.io.roles import to_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.sparse_files import sparse_dataset
from kmeanslab.io.write import to_arrow
from kmeanslab.options import SCALES, parse_ks
from kmeanslab.report.cluster_page import cluster_page
from kmeanslab.segment.methods import HINT_METHODS
from kmeanslab.segment.model import Model
from kmeanslab.segment.request import Request
from kmeanslab.segment.result import Assignment, assign, reading_for, segment
from kmeanslab.segment.summary import summarise


class Segmenter(ClusterMixin, BaseEstimator):
    """Segments of a pandas or polars data frame, which may have gaps, categories and dates.

    It chooses the columns, their scale and the number of segments as `kmeanslab cluster` does,
    and shows that command's page in a notebook. It also takes a sparse matrix, which stays sparse.

    Parameters
    ----------
    n_clusters : "auto", a number, or several to choose from, such as range(2, 21) or "2..20".
        "auto" is the hints' number of classes, or else a choice from 2 to 10.
    features, ignore : names or patterns of the columns to cluster on, or not to. By default all
        measurements are clustered, and ids, text and dates are not.
    categories : whether to cluster on categories and dates too
    text : a column of documents, to cluster by TF-IDF and cosine instead of the other columns
    id : the column that names each row
    truth : a column of true classes, which only score the result
    weights : a column that says how many rows each row stands for
    column_weights : how many columns a column counts as, such as {"spend": 2}
    scale : "auto", "none", "standard", "minmax" or "robust". "auto" shortens long tails and
        standardises, unless the columns are in one unit, as pixels are.
    missing : "auto", "error", "drop", "mean" or "median". "auto" leaves out mostly empty columns
        and rows, and fills the other gaps with their column's median.
    missing_values : further spellings of a gap, such as [-999]
    date_format : of dates that are text, such as "%d/%m/%Y"
    pca : fit in this many principal components
    method : how the hints, which are the labels given to `fit`, are used. "guided" keeps their
        classes, and "auto" seeks the lowest k-means cost. None is "guided", or "auto" for fewer
        segments than classes.
    metric : "euclidean" or "cosine". None is "cosine" for text, and else "euclidean".
    min_size, max_size : the fewest and the most rows in a segment, as counts or as shares
    quick : search briefly, for large sets of embeddings. The cost is a little higher.
    random_state : int, NumPy generator or None

    Attributes
    ----------
    labels_ : each row's segment, the largest being 0, or -1 for a row that was left out.
        With hints, the segments are in the hints' sorted order.
    cluster_names_ : each segment's name: its number as text, or the hint that it has earned
    n_clusters_ : the number of segments
    profile_ : a pandas frame with a row for each segment: its size, description, rule and medians
    summary_ : the content of the command's summary.json, with the notes on what was decided
    model_ : what `predict` uses and `save` writes

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"spend": [9, 10, 11, 19, 20, 21, 29, 30, 31, 999]})
    >>> segmenter = Segmenter().fit(frame)
    >>> segmenter.profile_["spend"].tolist()
    [30.5, 10.0, 20.0]
    >>> segmenter.predict(pd.DataFrame({"spend": [12, 28]})).tolist()
    [1, 0]
    """

    def __init__(
        self,
        n_clusters: int | str | Sequence[int] = "auto",
        *,
        features: str | Sequence[str] = (),
        ignore: str | Sequence[str] = (),
        categories: bool = False,
        text: str | None = None,
        id: str | None = None,
        truth: str | None = None,
        weights: str | None = None,
        column_weights: Mapping[str, float] | None = None,
        scale: str = "auto",
        missing: str = "auto",
        missing_values: Sequence[Any] = (),
        date_format: str | None = None,
        pca: int | None = None,
        method: str | None = None,
        metric: str | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        quick: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.features = features
        self.ignore = ignore
        self.categories = categories
        self.text = text
        self.id = id
        self.truth = truth
        self.weights = weights
        self.column_weights = column_weights
        self.scale = scale
        self.missing = missing
        self.missing_values = missing_values
        self.date_format = date_format
        self.pca = pca
        self.method = method
        self.metric = metric
        self.min_size = min_size
        self.max_size = max_size
        self.quick = quick
        self.random_state = random_state

    @all_or_nothing
    def fit(self, frame: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the segments, and return this segmenter.

        Parameters
        ----------
        frame : a pandas or polars data frame, or a sparse matrix
        y : earlier labels to start from, some of which may be wrong. Give a column's name, or a
            label for each row with None where it is unknown.
        sample_weight : how many rows each row stands for, in place of a column in `weights`
        """
        request, settings = self._request(), self._settings()
        table = None if is_sparse(frame) else frame_table(frame)
        if isinstance(y, str):
            settings = replace(settings, hints=(y,))
        elif table and (own := getattr(y, "name", None)) in table.names and not settings.features:
            settings = replace(settings, ignore=(*settings.ignore, own))  # y is one of its columns
        if table is None:
            replace(settings, skip_footer=None).check_for("sparse")
        dataset = sparse_dataset(frame) if table is None else to_dataset(table, settings)
        rows = dataset.rows_in_file
        kept = slice(None) if dataset.kept is None else dataset.kept
        if y is not None and not isinstance(y, str):
            if len(y) != rows:
                raise InputError(f"y has {len(y):,} hints, but the frame has {rows:,} rows.")
            cells = pa.chunked_array([to_arrow(pd.Series(np.asarray(y, object)))])
            dataset.hints = {
                "y": to_labels(cells, "y", settings.missing_values, dataset.notes)[kept]
            }
        if sample_weight is not None:
            if self.weights is not None:
                raise InputError("Give `weights` or `sample_weight`, but not both.")
            dataset.weights = as_weights(sample_weight, rows)[kept]

        result = segment(dataset, request, settings)
        self._keep(result.analysis.model)
        self.labels_ = _for_all_rows(dataset, result.analysis.fit.labels, -1)
        self.summary_ = summarise(result)
        self.profile_ = _profile_frame(self.summary_)
        self._page = cluster_page("Segments", result, BaseEstimator.__repr__(self), has_files=False)
        _warn(result.warnings)
        return self

    def fit_predict(self, frame: Any, y: Any = None, **arguments: Any) -> np.ndarray:
        """Call `fit`, and return each row's segment as `labels_` holds it."""
        return self.fit(frame, y, **arguments).labels_

    def predict(self, frame: Any) -> np.ndarray:
        """The number of each new row's segment.

        Columns are found by name, and gaps are filled as in the fit. A row that is mostly empty, or
        a document with no known word, gets -1. A `UserWarning` says if the rows no longer look like
        the fitted ones.
        """
        result = self._assign(frame)
        return _for_all_rows(result.dataset, result.placed.labels, -1)

    def assign(self, frame: Any) -> pd.DataFrame:
        """Like `predict`, but the result is a pandas frame with three columns.

        `cluster` is the segment's name, `distance` is how far the row lies from that segment's
        centre after scaling, and `outlier` says whether that is unusually far.
        """
        result = self._assign(frame)
        labels = _for_all_rows(result.dataset, result.placed.labels, -1)
        columns = {
            "cluster": np.append(self.cluster_names_, [None])[labels],
            "distance": _for_all_rows(result.dataset, result.placed.distances, np.nan),
            "outlier": _for_all_rows(result.dataset, result.placed.outliers, False),
        }
        return pd.DataFrame(columns, index=frame.index if isinstance(frame, pd.DataFrame) else None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `Segmenter.load` or `kmeanslab assign`."""
        check_is_fitted(self)
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """A segmenter that can predict, from a saved model or a folder of `kmeanslab cluster`."""
        model = Model.load(path)
        features = model.encoding.features
        segmenter = cls(
            len(model.names),
            features=[feature.name for feature in features if not feature.is_sparse],
            text=features[0].name if features[0].kind == "text" else None,
            metric=model.encoding.metric,
            min_size=model.min_size,
            max_size=model.max_size,
        )
        segmenter._keep(model)
        return segmenter

    def to_html(self) -> str:
        """The page that describes the segments, as one self-contained HTML document."""
        check_is_fitted(self, "_page", msg="Only a %(name)s that was fitted here has a page.")
        return self._page

    def _repr_html_(self) -> str:
        if not hasattr(self, "_page"):
            return f"<pre>{escape(repr(self))}</pre>"
        # In a frame of its own, so that its styles leave the notebook alone.
        style = "width: 100%; height: 44rem; border: 0"
        return f'<iframe title="Segments" style="{style}" srcdoc="{escape(self._page)}"></iframe>'

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _keep(self, model: Model) -> None:
        self.model_, self.n_clusters_ = model, len(model.names)
        self.cluster_names_ = np.array(model.names, dtype=object)

    def _assign(self, frame: Any) -> Assignment:
        check_is_fitted(self)
        # A frame has no footer, so a last row that looks like a total is a row as any other.
        settings = ReadSettings(missing=self.missing, date_format=self.date_format, skip_footer=0)
        settings = reading_for(self.model_, settings)
        known = self.model_.encoding.features
        check_kind(known, is_sparse(frame), not is_sparse(frame))
        if is_sparse(frame):
            dataset = sparse_dataset(frame)
        else:
            dataset = to_dataset(frame_table(frame), settings, known=known)
        result = assign(self.model_, dataset, settings)
        _warn(dataset.notes + result.warnings)
        return result

    def _request(self) -> Request:
        check_choice("scale", self.scale, SCALES)
        check_choice("method", self.method, (None, *HINT_METHODS))
        check_choice("metric", self.metric, (None, *METRICS))
        if self.pca is not None and not is_count(self.pca):
            raise InputError(f"pca must be a whole number from 1, not {self.pca!r}")
        given = self.n_clusters
        if isinstance(given, str):
            ks = [] if given == "auto" else parse_ks(given)
        else:
            ks = list(given) if np.ndim(given) else [given]  # type: ignore[arg-type, list-item]
        if not all(map(is_count, ks)):
            raise InputError(f'n_clusters must be "auto" or whole numbers from 1, not {given!r}')
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = np.random.default_rng(as_seed(seed)).integers(2**31)
        same = ("scale", "pca", "method", "metric", "min_size", "max_size", "quick")
        choices = {name: getattr(self, name) for name in same}
        return Request(sorted(set(map(int, ks))), seed=int(seed), **choices)

    def _settings(self) -> ReadSettings:
        def texts(values: Any) -> tuple[str, ...]:
            return (values,) if isinstance(values, str) else tuple(map(str, values))

        same = ("text", "id", "truth", "weights", "categories", "missing", "date_format")
        return ReadSettings(
            features=texts(self.features),
            ignore=texts(self.ignore),
            missing_values=texts(self.missing_values),
            column_weights=tuple(f"{n}={w}" for n, w in (self.column_weights or {}).items()),
            skip_footer=0,
            **{name: getattr(self, name) for name in same},
        )


def _for_all_rows(dataset: Dataset, values: np.ndarray, otherwise: Any) -> np.ndarray:
    spread = np.full(dataset.rows_in_file, otherwise, values.dtype)
    spread[slice(None) if dataset.kept is None else dataset.kept] = values
    return spread


def _profile_frame(summary: dict[str, Any]) -> pd.DataFrame:
    rows = {}
    for each in summary["segments"]:
        own = {key: each[key] for key in ("rows", "share", "description")}
        own["rule"] = each["rule"] and each["rule"]["text"]
        figures = each["clustered"] | each["not_clustered"]
        rows[each["name"]] = own | {
            f"{n} (median)" if n in own else n: v for n, v in figures.items()
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cluster")


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=4)
