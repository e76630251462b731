"""Tell numbers that measure something from numbers that name something."""

import re
from decimal import Decimal

import numpy as np

_ID = re.compile(r"id|uu?id|guid|identifier")
_SAVED_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__")  # as pandas names it
_FLOAT = re.compile(r"-?(0|[1-9]\d*)([.,]\d+)?([eE]\+\d\d)?")
_FEWEST_TO_JUDGE = 5


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def says_id(heading: str) -> bool:
    """Whether it is like `CustomerID`. A bare `ID` may be a diameter, so its values decide."""
    words = _words(heading)
    return bool(words and _ID.fullmatch(words[-1])) and words != ["id"] and "per" not in words


def kind_of_numbers(heading: str, numbers: np.ndarray, position: int) -> str | None:
    """What a numeric column plainly is, if not a measurement."""
    values = _whole_numbers(numbers)
    if values is None:
        return None
    if _SAVED_INDEX.fullmatch(heading) or (position == 0 and not heading.strip()):
        return "a row number"
    if position == 0 and heading in ("index", "level_0") and _all_differ(values):
        return "a row number"
    if re.fullmatch("cluster(_before)*", heading):
        return "an earlier result"
    if 0 < len(words := _words(heading)) <= 2 and _ID.fullmatch(words[0]):  # id, id_cliente
        return "an id"
    if len(values) < _FEWEST_TO_JUDGE:
        return None
    if np.ptp(values) == len(values) - 1 and _all_differ(values):
        return "a row number"
    # Measurements this dense would repeat: by chance alone, more than 20 pairs would be equal.
    if len(values) ** 2 > 40 * (np.ptp(values) + 1) and _all_differ(values):
        return "an id"
    return "dates" if _are_dates(values) else None


def caution_about(numbers: np.ndarray, first: bool, last: bool) -> str | None:
    """Why a column that is clustered deserves a second look."""
    values = _whole_numbers(numbers)
    if values is None or len(values) < 3:
        return None
    if values.min() >= 10_000 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}"):
        return "its numbers are equally long. If they are ids or dates, name it in `id` or `ignore`"
    if (np.diff(values) > 0).all():
        return "its whole numbers rise from row to row. If it is an id, name it in `id`"
    if first and len(values) >= 10 and _all_differ(values):
        return "its whole numbers all differ. If it is an id, name it in `id`"
    if last and np.ptp(values) < 20 and 1 < len(np.unique(values)) <= len(values) / 10:
        return "it has few values. If they are classes, name it in `truth` or `hints`"
    return None


def one_spelling(ids: list[str]) -> list[str]:
    """Write 7.0 as 7 and 1e+05 as 100000, unless some are fractions, such as version 1.1."""
    floats = [id for id in ids if not id.isdigit() and _FLOAT.fullmatch(id)]
    values = {id: Decimal(id.replace(",", ".")) for id in floats}
    # Three digits after the mark may be thousands.
    if any(v != int(v) or re.search(r"[.,]\d{3}$", id) for id, v in values.items()):
        return ids
    return [str(int(values[id])) if id in values else id for id in ids]


def _whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """The values that are there, if all are whole. Past 2⁵³, every float is."""
    if (np.abs(np.modf(values[:100])[0]) > 0).any():
        return None
    values = values[np.isfinite(values)]
    whole = len(values) and (values == np.rint(values)).all() and np.abs(values).max() < 2**53
    return values if whole else None


def _all_differ(values: np.ndarray) -> bool:
    return bool(np.diff(np.sort(values)).all())


def _are_dates(values: np.ndarray) -> bool:
    """Whether all are of the form 20240131."""
    if values.min() < 19000101 or values.max() > 21001231:
        return False
    month, day = np.divmod(values % 10000, 100)
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
