"""Tell numbers that measure something from numbers that name something."""

import re

import numpy as np

_INDEX = re.compile(
    r"unnamed:? ?\d+|level \d+|index level \d+|index|idx|row ?(number|num|no|names?)?|#"
)
_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "sku", "isbn", "ean", "ssn", "iban"}
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "plz", "phone", "telephone", "fax"}
_DATE_WORDS = {"date", "datetime", "timestamp"}
_CLASS_WORDS = {"class", "label", "cluster", "segment", "category", "target", "species", "variety"}
# These also end the names of measurements ("page number", "account"), so the values must agree.
_NUMBER_WORDS = {"no", "nr", "num", "number", "key", "ref", "serial", "#"}
_THING_WORDS = {
    "account", "case", "client", "customer", "employee", "invoice", "item", "member", "order",
    "participant", "patient", "person", "product", "record", "respondent", "sample", "store",
    "student", "subject", "ticket", "transaction", "user",
}  # fmt: skip
_SERIAL_WORDS = _NUMBER_WORDS | _THING_WORDS
_PAST_WORDS = {"last", "year", "old", "previous", "prev", "true", "predicted"}
_EVENT_WORDS = {"at", "on", "since", "day", "datum", "start", "end", "signup"}
_FEWEST_TO_JUDGE = 5
_MOST_CLASSES = 100


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def kind_by_name(heading: str) -> str | None:
    """What a column is whatever its cells hold, so that ids like A17 among 16 and 18 pass."""
    words = _words(heading)
    if words and (words[-1] in _ID_WORDS - {"id"} or (words[-1] == "id" and len(words) > 1)):
        return "an id"
    return None


def kind_of_numbers(heading: str, numbers: np.ndarray, position: int) -> str | None:
    """What a numeric column plainly is, if not a measurement."""
    words = _words(heading) or [""]
    first, last = words[0], words[-1]
    if last in _DATE_WORDS:
        return "dates"
    values = _whole_numbers(numbers)
    if values is None:
        return None
    if position == 0 and not heading.strip():
        return "a row number"
    if _INDEX.fullmatch(" ".join(words)) and (words != ["index"] or _all_differ(values)):
        return "a row number"
    if first in _ID_WORDS or last in _ID_WORDS or np.abs(values).min() >= 2**53:
        return "an id"
    if last in _CODE_WORDS or (first in _CODE_WORDS and last in _SERIAL_WORDS):
        return "a code"
    nouns = [word for word in words if word not in _PAST_WORDS and not word.isdigit()] or [""]
    if nouns[-1] in _CLASS_WORDS and len(np.unique(values)) <= _MOST_CLASSES:
        return "class labels"
    if (first in _THING_WORDS and last in _NUMBER_WORDS) or last.endswith(("nummer", "numero")):
        return "an id"
    serial = last in _SERIAL_WORDS or (position == 0 and last.endswith(("nr", "id")))
    if serial and len(values) > 2 and _all_differ(values):
        return "an id"
    if len(values) < _FEWEST_TO_JUDGE:
        return None
    if np.ptp(values) == len(values) - 1 and _all_differ(values):
        return "a row number"
    # Measurements this dense would repeat: by chance alone, more than 20 pairs would be equal.
    if len(values) ** 2 > 40 * (np.ptp(values) + 1) and _all_differ(values):
        return "an id"
    event = last.endswith("ed") or last in _EVENT_WORDS
    return "dates" if _are_dates(values) or (event and _are_day_serials(values)) else None


def doubt_about(numbers: np.ndarray, position: int) -> str | None:
    """Why a column could as well be an id or a date as a measurement."""
    values = _whole_numbers(numbers)
    if values is None or len(values) < 10 or values.min() < 0:
        return None
    if _are_day_serials(values):
        return "only numbers that a spreadsheet uses for recent dates, so it may hold dates"
    if len(values) < 20:
        return None
    if position == 0 and (np.diff(values) > 0).all():
        return "whole numbers that rise from row to row, so it may be an id"
    digits = [len(f"{value:.0f}") for value in (values.min(), values.max())]
    if digits[0] == digits[1] >= 9 and _all_differ(values):
        return f"a different {digits[0]}-digit number in each row, so it may be an id"
    return None


def caution_about(numbers: np.ndarray, first: bool, last: bool) -> str | None:
    """Why a column that is clustered deserves a second look."""
    values = _whole_numbers(numbers)
    if values is None or len(values) < 3:
        return None
    if (np.diff(values) > 0).all():
        return "its whole numbers rise from row to row. If it is an id, name it in `id`"
    if first and len(values) >= 10 and _all_differ(values):
        return "its whole numbers all differ. If it is an id, name it in `id`"
    if last and np.ptp(values) < 20 and 1 < len(np.unique(values)) <= len(values) / 10:
        return "it has few values. If they are classes, name it in `truth` or `hints`"
    return None


def _whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """The values that are there, if all are whole."""
    if (np.nan_to_num(values[:100], posinf=0, neginf=0) % 1).any():
        return None
    values = values[np.isfinite(values)]
    return values if len(values) and (values == np.rint(values)).all() else None


def _all_differ(values: np.ndarray) -> bool:
    return bool(np.diff(np.sort(values)).all())


def _are_day_serials(values: np.ndarray) -> bool:
    """Whether all are days from 2009 to 2031, as a spreadsheet counts them."""
    return bool(values.min() >= 40_000 and values.max() <= 48_000)


def _are_dates(values: np.ndarray) -> bool:
    """Whether all are of the form 20240131."""
    if values.min() < 19000101 or values.max() > 21001231:
        return False
    month, day = np.divmod(values % 10000, 100)
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
