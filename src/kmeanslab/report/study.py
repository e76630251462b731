"""A finished clustering study, as its page reads it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kmeanslab.report.columns import own
from kmeanslab.report.measure import COST, Measure, measures
from kmeanslab.report.palette import looks
from kmeanslab.study.outputs import StudyOutputs
from kmeanslab.study.statistics import CELL

MOST_KS_DRAWN = 3
MOST_DATASETS_DRAWN = 12
HINTS = ["dataset", "predictor"]  # these tell one set of hints from another
_TEXT = ("dataset", "algorithm", "reduction", "predictor", "corruption_model")


class Study:
    """`every_setting` has all runs that did not fail. `runs` has only a grid's `tuned` setting."""

    def __init__(self, folder: Path) -> None:
        self.outputs = StudyOutputs(folder)
        self.manifest: dict[str, Any] = self.outputs.manifest
        self.datasets: dict[str, Any] = self.manifest["datasets"]
        algorithms = self.manifest["algorithms"]
        self.grids: dict[str, dict[str, list[Any]]] = {
            name: entry["grid"] for name, entry in algorithms.items() if entry.get("grid")
        }
        runs = self.every_setting = self._read()
        self.measures = {
            name: measure
            for name, measure in measures(self.manifest).items()
            if measure.is_cost or (measure.column in runs and runs[measure.column].notna().any())
        }
        self.measure: Measure = self.measures.get(self.manifest.get("rank_by", "cost"), COST)
        self.tuned = {
            name: _best_setting(rows, self.measure)
            for name, rows in unreduced(runs).groupby("algorithm", sort=False)
            if name in self.grids
        }
        self.runs = runs[runs.setting == [self.tuned.get(name, "") for name in runs.algorithm]]
        self.looks = looks(self.runs.algorithm, set(runs.algorithm[~runs.hinted]))
        self.repeats: int = self.manifest["repeats"]
        # What captions say of intervals. One repeat has none.
        self.bands = "Bands and bars are 95% intervals." if self.repeats > 1 else ""
        self.bars = "Bars are 95% intervals." if self.repeats > 1 else ""
        self.brackets = "Brackets hold 95% intervals." if self.repeats > 1 else ""

    def _read(self) -> pd.DataFrame:
        runs = pd.read_csv(
            self.outputs.runs_path,
            keep_default_na=False,
            na_values=[""],
            dtype=dict.fromkeys(_TEXT, str),
        )
        metrics = {name: own(name) for name in self.manifest.get("metrics", {})}
        runs = (
            runs[runs.cost.notna()].rename(columns=metrics).astype({"hinted": bool, "stored": bool})
        )
        runs = runs.replace({key: {np.inf: np.nan, -np.inf: np.nan} for key in metrics.values()})
        methods = {name: entry.get("method") for name, entry in self.manifest["algorithms"].items()}
        runs = runs.assign(method=runs.algorithm.map(methods), setting="")
        for name, grid in self.grids.items():
            values = runs.loc[runs.algorithm == name, [f"param_{key}" for key in grid]]
            runs.loc[values.index, "setting"] = [
                ", ".join(f"{key} = {spelled(value)}" for key, value in zip(grid, row, strict=True))
                for row in values.itertuples(index=False)
            ]
        return runs

    @cached_property
    def plain(self) -> pd.DataFrame:
        return unreduced(self.runs)

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The `plain` runs that have a value of the study's measure."""
        return self.plain.dropna(subset=self.measure.column)

    @cached_property
    def least_corrupted(self) -> pd.DataFrame:
        """`plain` at each predictor's lowest corruption, where every repeat's fit is stored."""
        rows = self.plain
        rows = rows[rows.corruption == rows.groupby(HINTS).corruption.transform("min")]
        return rows[
            rows.corruption_model == rows.groupby(HINTS).corruption_model.transform("first")
        ]

    @cached_property
    def clean(self) -> pd.DataFrame:
        """`least_corrupted`, with each data set's first predictor."""
        rows = self.least_corrupted
        return rows[rows.predictor == rows.groupby("dataset").predictor.transform("first")]

    @property
    def tuning(self) -> str:
        """What captions say of grids."""
        settings = "; ".join(f"`{name}`: {setting}" for name, setting in self.tuned.items())
        return settings and (
            f"A grid counts with its tuned setting ({settings}). That was chosen on these same "
            "runs, which favours it."
        )

    @cached_property
    def swept(self) -> list[str]:
        """The data sets that were run at several levels of corruption."""
        levels = self.runs.groupby(HINTS, sort=False).corruption.nunique()
        return list(levels[levels > 1].index.unique("dataset"))

    def varying(self, *columns: str, always: Sequence[str] = ()) -> list[str]:
        """Those of the cell's columns that differ between runs: a table needs no others."""
        wanted = columns or CELL[:-1]
        return [name for name in wanted if name in always or self.runs[name].nunique() > 1]

    def describe(self, **values: Any) -> str:
        """A panel's title, from those of the values that differ between the study's runs."""
        words = {"k": "K = {}", "predictor": "{} hints", "corruption": "{:.0%} corruption"}
        return ", ".join(
            "no PCA"
            if (name, value) == ("reduction", "none")
            else words.get(name, "{}").format(value)
            for name, value in values.items()
            if self.runs[name].nunique() > 1
        )

    def best_run(self, rows: pd.DataFrame) -> pd.Series:
        """The stored run that is best by the study's measure."""
        rows = rows[rows.stored]
        losses = self.measure.loss(rows[self.measure.column])
        return rows.loc[losses.fillna(np.inf).idxmin()]

    def name_of(self, run: pd.Series) -> str:
        parts = [run.algorithm]
        if run.hinted and self.varying("predictor"):
            parts.append(f"with the hints of {run.predictor}")
        if run.hinted and run.corruption:
            parts.append(f"at {run.corruption:.0%} {run.corruption_model} corruption")
        return ", ".join(parts)

    def predictor_accuracies(self, dataset: str) -> dict[str, float]:
        """Each predictor's share of right hints at the first K, where it is known."""
        facts = next(iter(self.datasets[dataset]["by_k"].values()))
        kind = (self.datasets[dataset]["predictor"] or {}).get("kind")
        shares = facts.get("predictor_accuracies", {kind: facts["predictor_accuracy"]})
        return {name: share for name, share in shares.items() if share is not None}


def unreduced(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs without reduction. A data set that has none gives those of its first."""
    by_dataset = runs.groupby("dataset").reduction
    usual = by_dataset.transform(lambda names: "none" if "none" in set(names) else names.iloc[0])
    return runs[runs.reduction == usual]


def spelled(value: Any) -> str:
    """A parameter's value as in its config. A column with gaps reads whole numbers as floats."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _best_setting(rows: pd.DataFrame, measure: Measure) -> str:
    """Among those with the most values, so that none gains by failing at the hard cells."""
    scores = rows.groupby("setting", sort=False)[measure.column].agg(["count", "mean"])
    scores["mean"] = measure.loss(scores["mean"])
    return scores.sort_values(["count", "mean"], ascending=[False, True], kind="stable").index[0]


def some(values: Any, most: int) -> list[Any]:
    """The distinct values, or an even spread of them where a figure has no room for all."""
    distinct = list(dict.fromkeys(values))
    places = np.linspace(0, len(distinct) - 1, min(most, len(distinct))).round().astype(int)
    return [distinct[place] for place in places]


def cheapest(rows: pd.DataFrame) -> pd.Series:
    """The stored run of the least cost."""
    return rows.loc[rows[rows.stored].cost.idxmin()]
