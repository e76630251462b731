"""How each column of a table is headed, and how its numbers are written."""

import re
from math import isnan
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from kmeanslab.study.statistics import Interval


class Column(NamedTuple):
    heading: str
    format: str = ",.5g"


COLUMNS = {
    "dataset": Column("Data set"),
    "k": Column("K"),
    "corruption": Column("Corruption", ".0%"),
    "corruption_model": Column("Model"),
    "cost": Column("Cost", ",.7g"),
    "one_centre_cost": Column("Cost of one centre", ",.7g"),
    "best_known": Column("Best known cost", ",.7g"),
    "yardstick": Column("Cost of a seeding", ",.7g"),
    "cost_over_best": Column("Cost / best known", ".4f"),
    "cost_over_yardstick": Column("Cost / seeding's", ".3f"),
    "cost_ratio": Column("Cost ratio", ".4f"),
    "original_ratio": Column("Cost ratio, original space", ".4f"),
    "reduced_ratio": Column("Cost ratio, reduced space", ".4f"),
    "stepped_ratio": Column("Cost ratio, same last step (decides)", ".4f"),
    "time_ratio": Column("Time ratio", ".3g"),
    "seconds": Column("Seconds", ".3g"),
    "rank": Column("Mean rank", ".2f"),
    "cheaper": Column("Cheaper in", ".0%"),
    "better": Column("Better in", ".0%"),
    "accuracy": Column("Accuracy", ".2%"),
    "datasets": Column("Data sets"),
    "runner_up": Column("Runner-up"),
    "rank_difference": Column("Difference in mean rank", ".2f"),
    "statistic": Column("Friedman's χ²", ".2f"),
    "critical_difference": Column("Critical difference", ".2f"),
    "p_value": Column("p", ".2g"),
    "p_nemenyi": Column("p, Nemenyi", ".2g"),
    "p_wilcoxon": Column("p, Wilcoxon", ".2g"),
    "p_holm": Column("p, Wilcoxon and Holm", ".2g"),
    "tied": Column("Tied in", ".0%"),
    "ari": Column("Adjusted Rand index", ".4f"),
    "nmi": Column("Normalised mutual information", ".4f"),
    "silhouette": Column("Silhouette", ".3f"),
    "stability": Column("Stability", ".3f"),
    "predictor_accuracy": Column("Predictor's accuracy", ".2%"),
    "hint_error": Column("Error rate α", ".3f"),
    **{f"eigenvalue_{n}": Column(f"Eigenvalue {n}", ".6f") for n in range(1, 5)},
    "share": Column("Share of variance", ".2%"),
    "cumulative": Column("Cumulative", ".2%"),
    "standardised_share": Column("Share, standardised", ".2%"),
    "standardised_cumulative": Column("Cumulative, standardised", ".2%"),
    "split_merge": Column("Split-and-merge"),
    "mean_ari": Column("Our mean Rand index", ".4f"),
    "mean_momentum": Column("Our mean momentum", ".4f"),
    "paper_ari": Column("Paper's Rand index", ".4f"),
    "paper_momentum": Column("Paper's momentum", ".4f"),
    "nearest_ari": Column("Our nearest", ".4f"),
    "nearest_momentum": Column("Our nearest", ".4f"),
    "matching": Column("Runs that match", ".1%"),
    "distinct_centres": Column("Distinct centres", ".2f"),
    "stuck": Column("Runs in a local minimum", ".0%"),
    "beta": Column("β", ".3g"),
    "pca_error": Column("PCA's error", ",.2f"),
    "autoencoder_error": Column("Autoencoder's error", ",.2f"),
    "hard_error": Column("Hard error", ",.1f"),
    "soft_error": Column("Soft error", ",.1f"),
    "error_over_pca": Column("Error / PCA's", ".6f"),
    "pca_psnr": Column("PCA's PSNR (dB)", ".2f"),
    "autoencoder_psnr": Column("Autoencoder's PSNR (dB)", ".2f"),
    "hard_psnr": Column("Hard PSNR (dB)", ".2f"),
    "soft_psnr": Column("Soft PSNR (dB)", ".2f"),
    "worst_over_best": Column("Cost / best known", ".4f"),
    "worst_over_rivals": Column("Cost / cheapest published method's, at least 1", ".4f"),
    "least_restored": Column("Share in their k-means cluster", ".4f"),
}
MISSING = "–"
NO_SPREAD = "no spread"
_OWN = "own:"


class Cell(NamedTuple):
    text: str
    bounds: str = ""
    bold: bool = False


def own(name: str) -> str:
    """The key of a column that a user named, which so cannot be mistaken for one of ours."""
    return _OWN + name


def public(key: str) -> str:
    return key.removeprefix(_OWN)


def column(name: str) -> Column:
    if name.startswith(_OWN):
        return Column(public(name))
    return COLUMNS.get(name) or Column(name.replace("_", " ").capitalize())


def cell(value: Any, spec: str = ",.5g") -> Cell:
    if isinstance(value, Interval):
        mean, low, high = (cell(float(number), spec).text for number in value[:3])
        if value.constant:
            return Cell(mean, NO_SPREAD)
        return Cell(mean, f"[{low}, {high}]" if value.bounded and low != high else "")
    if isinstance(value, bool | np.bool_):
        return Cell("yes" if value else "no")
    if isinstance(value, Integral) and "%" not in spec:
        return Cell(f"{int(value):,}".replace("-", "−"))
    if value is None or (isinstance(value, Real) and isnan(value)):
        return Cell(MISSING)
    if isinstance(value, Real):
        return Cell(typeset(format(float(value), "z" + spec)))
    return Cell(str(value))


def typeset(number: str) -> str:
    """A formatted number with a true minus sign and a short exponent."""
    return re.sub(r"e\+?(-?)0*", r"e\1", number).replace("inf", "∞").replace("-", "−")


def in_words(value: Interval, spec: str = ".4g") -> str:
    """A mean for a sentence, with its interval where it has one that shows."""
    mean, bounds, _ = cell(value, spec)
    if value.constant:
        return f"{mean} in every repeat"
    return f"{mean} (95% interval {bounds[1:-1].replace(', ', ' to ')})" if bounds else mean


def digits(value: float, count: int = 2) -> str:
    """A number rounded to this many digits, and written without an exponent if it can be."""
    return typeset(f"{float(f'{value:.{count}g}'):z,g}")


def above(ratio: float) -> str:
    """A ratio of costs as a reader would say it: "0.54% above", "35% below" or "8.6 times"."""
    if abs(ratio - 1) < 1e-4:
        return "within 0.01% of"
    if not 0.1 < ratio < 2:
        return f"{digits(ratio)} times"
    return f"{digits(100 * abs(ratio - 1))}% {'above' if ratio > 1 else 'below'}"


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (1000 * seconds, "ms")
    return f"{digits(value)} {unit}"


def listed(names: list[str], code: bool = False, most: int = 12) -> str:
    names = [f"`{name}`" for name in names] if code else names
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
