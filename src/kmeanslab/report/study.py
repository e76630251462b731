"""A finished clustering study, as its page reads it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kmeanslab.report.palette import looks
from kmeanslab.study.outputs import StudyOutputs
from kmeanslab.study.statistics import CELL

MOST_KS_DRAWN = 3
MOST_DATASETS_DRAWN = 12
_TEXT = ("dataset", "algorithm", "reduction", "predictor", "corruption_model")


class Study:
    def __init__(self, folder: Path) -> None:
        self.outputs = StudyOutputs(folder)
        self.manifest: dict[str, Any] = self.outputs.manifest
        self.datasets: dict[str, Any] = self.manifest["datasets"]
        runs = pd.read_csv(
            self.outputs.runs_path,
            keep_default_na=False,
            na_values=[""],
            dtype=dict.fromkeys(_TEXT, str),
        )
        self.runs = runs[runs.cost.notna()]  # without the cells that failed
        self.looks = looks(self.runs.algorithm)
        self.repeats: int = self.manifest["repeats"]
        # What captions say of intervals. One repeat has none.
        self.bands = "Bands and bars are 95% intervals." if self.repeats > 1 else ""
        self.bars = "Bars are 95% intervals." if self.repeats > 1 else ""
        self.brackets = "Brackets hold 95% intervals." if self.repeats > 1 else ""

    @cached_property
    def plain(self) -> pd.DataFrame:
        """The runs without reduction. A data set that has none gives those of its first."""
        by_dataset = self.runs.groupby("dataset").reduction
        usual = by_dataset.transform(
            lambda names: "none" if "none" in set(names) else names.iloc[0]
        )
        return self.runs[self.runs.reduction == usual]

    @cached_property
    def clean(self) -> pd.DataFrame:
        """`plain` at each data set's lowest corruption, where every repeat's fit is stored."""
        rows = self.plain
        lowest = rows.corruption == rows.groupby("dataset").corruption.transform("min")
        first = rows.corruption_model == rows.groupby("dataset").corruption_model.transform("first")
        return rows[lowest & first]

    @cached_property
    def swept(self) -> list[str]:
        """The data sets that were run at several levels of corruption."""
        levels = self.runs.groupby("dataset", sort=False).corruption.nunique()
        return list(levels.index[levels > 1])

    def varying(self, *columns: str, always: Sequence[str] = ()) -> list[str]:
        """Those of the cell's columns that differ between runs: a table needs no others."""
        wanted = columns or CELL[:-1]
        return [name for name in wanted if name in always or self.runs[name].nunique() > 1]

    def describe(self, **values: Any) -> str:
        """A panel's title, from those of the values that differ between the study's runs."""
        words = {"k": "K = {}", "reduction": "{}", "corruption": "{:.0%} corruption"}
        return ", ".join(
            "no PCA"
            if (name, value) == ("reduction", "none")
            else words.get(name, "{}").format(value)
            for name, value in values.items()
            if self.runs[name].nunique() > 1
        )

    def at_k(self, dataset: str, k: int) -> dict[str, Any]:
        """What was measured once for a data set and K: yardsticks and the predictor's accuracy."""
        return self.datasets[dataset]["by_k"][str(k)]


def some(values: Any, most: int) -> list[Any]:
    """The distinct values, or an even spread of them where a figure has no room for all."""
    distinct = list(dict.fromkeys(values))
    places = np.linspace(0, len(distinct) - 1, min(most, len(distinct))).round().astype(int)
    return [distinct[place] for place in places]


def cheapest(rows: pd.DataFrame) -> pd.Series:
    """The stored run of the least cost."""
    return rows.loc[rows[rows.stored].cost.idxmin()]
