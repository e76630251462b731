"""Tests of several algorithms over several data sets, with the data set as the unit.

They are the ones that Demšar recommends (Statistical Comparisons of Classifiers over Multiple Data
Sets, JMLR 7, 2006): Friedman's test, Nemenyi's test, and Wilcoxon's with Holm's correction.
"""

from itertools import combinations
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import stats

from kmeanslab.study.statistics import TIE, rounded

LEVEL = 0.05


class Comparison(NamedTuple):
    datasets: int
    ranks: pd.Series  # each algorithm's mean rank, the best first
    statistic: float  # Friedman's χ², corrected for ties; it needs three algorithms
    p_value: float
    critical_difference: float
    pairs: pd.DataFrame

    @property
    def overall_p(self) -> float:
        """Against the hypothesis that no algorithms differ. Of two, Wilcoxon's test gives it."""
        return self.p_value if len(self.ranks) > 2 else float(self.pairs.p_wilcoxon.iloc[0])

    @property
    def differ(self) -> bool:
        return self.overall_p < LEVEL

    def cliques(self) -> list[list[str]]:
        """The largest groups that the tests cannot tell apart, each in the order of rank."""
        reach = self.critical_difference if self.differ else np.inf
        groups: list[list[str]] = []
        for rank in self.ranks:
            group = list(self.ranks.index[self.ranks.between(rank, rank + reach)])
            if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
                groups.append(group)
        return groups


def compare(losses: pd.DataFrame) -> Comparison:
    """`losses` has a row for each data set and a column for each algorithm. Lower is better."""
    n, k = losses.shape
    ranked = rounded(losses.T, losses.abs().median(axis=1)).T.rank(axis=1)
    ranks = ranked.mean().sort_values(kind="stable")
    statistic, p_value = (0.0, 1.0) if k > 2 else (nan, nan)
    if k > 2 and (ranked.nunique(axis=1) > 1).any():
        statistic, p_value = stats.friedmanchisquare(*ranked.to_numpy().T)
    unit = sqrt(k * (k + 1) / (12 * n))

    lines = []
    for first, second in combinations(ranks.index, 2):
        gaps = (losses[second] - losses[first]).where(ranked[first] != ranked[second], 0)
        p_wilcoxon = 1.0
        if gaps.any():
            # Gaps that are equal but for rounding must share their rank.
            whole = (gaps / gaps.abs().max() / TIE).round()
            p_wilcoxon = stats.wilcoxon(whole, zero_method="zsplit").pvalue
        lines.append(
            {
                "algorithm": first,
                "against": second,
                "wins": int((gaps > 0).sum()),
                "ties": int((gaps == 0).sum()),
                "losses": int((gaps < 0).sum()),
                "rank_difference": ranks[second] - ranks[first],
                "p_wilcoxon": p_wilcoxon,
            }
        )
    pairs = pd.DataFrame(lines)
    spread = stats.studentized_range(k, np.inf)
    pairs.insert(6, "p_nemenyi", spread.sf(pairs.rank_difference / unit))
    pairs["p_holm"] = holm(pairs.p_wilcoxon.to_numpy())
    critical = float(spread.ppf(1 - LEVEL)) * unit
    return Comparison(n, ranks, float(statistic), float(p_value), critical, pairs)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values that allow for the number of tests."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
