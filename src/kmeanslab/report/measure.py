"""What a study ranks its algorithms by, and which aim that serves."""

from typing import Any, NamedTuple

import pandas as pd

from kmeanslab.report.columns import above, cell, column, own

LOW_COST, TRUE_CLASSES = "a low k-means cost", "the true classes"


class Measure(NamedTuple):
    name: str  # as in `rank_by`
    column: str  # of the runs
    noun: str
    higher_is_better: bool
    aim: str
    meaning: str

    @property
    def is_cost(self) -> bool:
        return self.name == "cost"

    @property
    def heading(self) -> str:
        return column(self.column).heading

    @property
    def format(self) -> str:
        return column(self.column).format

    @property
    def best(self) -> str:
        return "highest" if self.higher_is_better else "lowest"

    def loss(self, values: Any) -> Any:
        """The values, turned so that lower is better."""
        return -values if self.higher_is_better else values

    def means(self, rows: pd.DataFrame, by: str = "algorithm") -> pd.Series:
        """The mean of each group that has a value, the best first."""
        means = rows.groupby(by, sort=False)[self.column].mean().dropna()
        return means.sort_values(key=self.loss, kind="stable")

    def say(self, value: float) -> str:
        """A value for a sentence, in few digits."""
        if self.is_cost:
            return f"{above(value)} the best known"
        return cell(float(value), ".1%" if "%" in self.format else ",.3g").text


COST = Measure(
    "cost",
    "cost_over_best",
    "cost",
    False,
    LOW_COST,
    "Cost is the sum of squared distances to the nearest centre, in the data's space before any "
    "reduction. The best known cost is the least that any run of this study, or ten runs of the "
    "default k-means, reached on the same data set and K.",
)
ACCURACY = Measure(
    "accuracy",
    "accuracy",
    "accuracy",
    True,
    TRUE_CLASSES,
    "Accuracy is the share of rows in their true class. Clusters are matched to classes by name "
    "where the hints name them, and otherwise by the best matching.",
)
_BUILT_IN = [
    COST,
    ACCURACY,
    Measure(
        *("ari", "ari", "adjusted Rand index", True, TRUE_CLASSES),
        "The adjusted Rand index is 1 for the true classes and 0 for chance.",
    ),
    Measure(
        *("nmi", "nmi", "normalised mutual information", True, TRUE_CLASSES),
        "The normalised mutual information is 1 for the true classes and near 0 for chance.",
    ),
]


def measures(manifest: dict[str, Any]) -> dict[str, Measure]:
    """The built-in measures and the study's own metrics, by name."""
    found = {measure.name: measure for measure in _BUILT_IN}
    by_cosine = {d.get("metric") == "cosine" for d in manifest.get("datasets", {}).values()}
    if True in by_cosine:
        summed = "squared distances, or of 1 − cos under cosine," * (False in by_cosine)
        meaning = COST.meaning.replace("squared distances", summed or "1 − cos")
        found["cost"] = COST._replace(meaning=meaning)
    for name, metric in manifest.get("metrics", {}).items():
        higher = metric["higher_is_better"]
        meaning = f"{'Higher' if higher else 'Lower'} is better."
        found[name] = Measure(name, own(name), name, higher, "the study's own metric", meaning)
    return found
