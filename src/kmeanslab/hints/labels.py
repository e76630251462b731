"""Hints as users give them, and the rows whose hints a clustering contradicts."""

from numbers import Real
from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import InputError

_MOST_FRACTIONS = 100  # numbers such as 0.5 or 250.01 may name classes, but not this many


def _is_unknown(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    # NaN and NaT differ from themselves; pandas' NA won't even say.
    return value is None or str(value == value) != "True"


def encode(values: Any) -> tuple[ndarray, ndarray]:
    """Codes from 0, and the name of each, in sorted order.

    None, NaN, masked values and blank text are unknown, with code -1. So is the number -1, as in
    scikit-learn, unless the classes are -1 and 1 or include other negative numbers.
    """
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()  # with None where it is masked
    # Lists and pandas' own types go through objects: NumPy would turn a NaN among texts into
    # "nan", and whole numbers beside a gap into floats.
    is_numpys = isinstance(getattr(values, "dtype", None), np.dtype)
    values = np.asarray(values) if is_numpys else np.array(values, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(
            f"the hints must be one label for each row, but their shape is {values.shape}"
        )
    if values.dtype == object:
        numbers: dict[Any, int] = {}
        places = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)
        found = list(numbers)
    elif values.dtype.kind == "i" and len(values) and -1 <= values.min() <= values.max() < 1 << 16:
        shifted = values.astype(np.int32) + 1  # counting is faster than sorting
        is_used = np.bincount(shifted) > 0
        found, places = list(np.flatnonzero(is_used) - 1), (np.cumsum(is_used) - 1)[shifted]
    else:
        unique, places = np.unique(values, return_inverse=True)
        found = list(unique)
    known = [at for at, value in enumerate(found) if not _is_unknown(value)]
    numeric = {found[at] for at in known if isinstance(found[at], Real)}
    if numeric and min(numeric) == -1 and numeric != {-1, 1}:
        known = [at for at in known if found[at] != -1]
    known.sort(
        key=lambda at: (0, found[at], "") if found[at] in numeric else (1, 0, str(found[at]))
    )
    codes = np.full(len(found), -1, np.int32)
    codes[known] = np.arange(len(known))
    names = [found[at] for at in known]
    is_mixed = 0 < len(numeric) < len(names)
    return codes[places], np.array(names, dtype=object if is_mixed else None)


def check_classes(codes: ndarray, names: ndarray, sets_k: bool) -> None:
    """Refuse hints that are measurements, and ids where their number would become k."""
    count = len(names)
    if count <= 10:
        return
    are_fractions = names.dtype.kind == "f" and bool((names % 1).any())
    if are_fractions and count > min(_MOST_FRACTIONS, int((codes >= 0).sum()) // 2):
        raise InputError(
            f"the hints are {count:,} different numbers with fractions: a measurement, not "
            "classes. Bin them, or pass them as text if they do name classes"
        )
    if sets_k and count > len(codes) // 2:
        raise InputError(
            f"the hints have {count:,} classes for {len(codes):,} rows. Are they ids or "
            "measurements? If not, set n_clusters"
        )


def keep_numbers(codes: ndarray, names: ndarray, k: Any) -> tuple[ndarray, ndarray]:
    """Where the names are whole numbers below k, make them the codes, even if some are unused."""
    if names.dtype.kind not in "iuf" or len(names) == 0 or not isinstance(k, Real):
        return codes, names
    if names[0] < 0 or names[-1] >= k or (names % 1).any():
        return codes, names
    return np.append(names.astype(np.int32), np.int32(-1))[codes], np.arange(int(names[-1]) + 1)


def disagreements(
    X: ndarray, centres: ndarray, labels: ndarray, hints: ndarray, hint_of: ndarray | None = None
) -> tuple[ndarray, ndarray]:
    """The rows that lie in another cluster than their hint's, the most clearly wrong first.

    A row's margin is 1 − (distance to its own centre) / (distance to its hint's), from 0 to 1.
    Rows whose hint has no cluster are not listed.
    """
    from ..cluster.assign import own_distances

    hint_of = np.arange(len(centres)) if hint_of is None else hint_of
    cluster_of = np.full(max(hints.max(), hint_of.max()) + 2, -1, np.int32)
    cluster_of[hint_of[hint_of >= 0]] = np.flatnonzero(hint_of >= 0)
    hinted = cluster_of[hints]  # -1 finds the spare last entry
    rows = np.flatnonzero((hinted >= 0) & (hinted != labels))
    own = own_distances(X, centres, labels)[rows]
    other = own_distances(X, centres, np.maximum(hinted, 0))[rows]
    margins = 1 - np.sqrt(np.divide(own, other, out=np.ones(len(rows)), where=other > 0))
    order = np.argsort(-margins, kind="stable")
    return rows[order], margins[order]
