"""Numbers and values as a reader wants to see them."""

import re
from math import floor, isnan, log10

import numpy as np

from kmeanslab.io.dataset import Dataset, Feature


def number(value: float, scale: float | None = None) -> str:
    """Four digits of `scale`, or of the value itself: 1,235 and 12.35, but never 1.235e+03."""
    if isnan(value):
        return "–"
    size = abs(value if scale is None else scale)
    if size == 0 or not 1e-4 <= size < 1e13:
        return f"{value:z.4g}"
    return f"{value:z,.{max(0, 3 - floor(log10(size)))}f}"


def percent(share: float) -> str:
    """A whole percentage, which is 0% or 100% only if the share is."""
    if isnan(share):
        return "–"
    if 1e-9 < share < 0.0095 or 0.995 <= share < 1 - 1e-9:
        return "<0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
    return f"{share:z.0%}"


def title_of(feature: Feature) -> str:
    """Its name in a sentence, where a heading such as 240 would be taken for a value."""
    return f"column {feature.name}" if re.fullmatch(r"[\d.]+", feature.name) else feature.name


def sparse_columns(dataset: Dataset) -> str:
    """What sparse rows were clustered on."""
    count = len(dataset.feature_names)
    if dataset.documents is None:
        return f"{count:,} sparse columns"
    return f"the {count:,} words of {dataset.features[0].name!r}"


def value_of(feature: Feature, value: float) -> str:
    """A value in the file's own terms."""
    if isnan(value):
        return "–"
    if feature.kind == "category":
        return feature.levels[int(value)] if value >= 0 else "–"
    if feature.kind == "date":
        return str(np.datetime64(floor(value), "D"))
    if feature.kind == "yes_no" and value in (0, 1):
        return "yes" if value else "no"
    if 1800 <= value < 2200:
        return f"{value:.0f}"  # it may be a year
    text = number(value)
    return text.rstrip("0").removesuffix(".") if "." in text and "e" not in text else text
