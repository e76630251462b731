"""Two algorithms against each other, in runs that share their seed and hints."""

from itertools import combinations

import numpy as np
import pandas as pd

from kmeanslab.report.columns import Column
from kmeanslab.report.document import Table
from kmeanslab.report.measure import Measure
from kmeanslab.report.study import Study
from kmeanslab.study.statistics import TIE, Interval, difference, pair, ratio


def gap(first: pd.DataFrame, second: pd.DataFrame, measure: Measure) -> Interval:
    """By how much the first is worse. Of cost, it is the geometric mean ratio less 1."""
    pairs = pair(first, second, "algorithm", measure.column)
    if measure.is_cost:
        mean, low, high, n = ratio(pairs)
        return Interval(mean - 1, low - 1, high - 1, n)
    return difference(pairs.assign(**{s: measure.loss(pairs[s]) for s in ("first", "second")}))


def paired_table(study: Study, names: list[str]) -> Table:
    measure, lines = study.measure, []
    value = "cost" if measure.is_cost else measure.column
    for predictor, rows in study.scored.groupby("predictor", sort=False):
        of = dict(tuple(rows.groupby("algorithm")))
        for first, second in combinations([name for name in names if name in of], 2):
            pairs = pair(of[first], of[second], "algorithm", value)
            tied = np.isclose(pairs["first"], pairs["second"], rtol=TIE, atol=0)
            better = (measure.loss(pairs["first"] - pairs["second"]) < 0) & ~tied
            size = ratio(pairs) if measure.is_cost else difference(pairs)
            lines.append((predictor, first, second, size, better.mean(), pd.Series(tied).mean()))
    if measure.is_cost:
        scores, how = ["cost_ratio", "cheaper"], "cost over the second's, as a geometric mean"
    else:
        scores, how = ["difference", "better"], f"{measure.noun} minus the second's, as a mean"
    frame = pd.DataFrame(lines, columns=["predictor", "algorithm", "against", *scores, "tied"])
    caption = (
        f"The first one's {how} over runs that share their seed and hints. The intervals make no "
        "allowance for the number of pairs."
    )
    return Table(
        "paired_algorithms",
        "Each pair of algorithms",
        caption,
        frame.drop(columns=[] if study.varying("predictor") else "predictor"),
        folded=True,
        columns={"difference": Column("Difference", measure.format)},
    )
