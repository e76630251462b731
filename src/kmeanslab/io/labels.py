"""A column of hints or true classes, as an array in which None is unknown."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.io.dataset import listing
from kmeanslab.io.identifiers import one_spelling
from kmeanslab.io.write import as_text

# Narrower than for numbers: "None" can well be the name of a segment.
_UNKNOWN = {"", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "-", "?"}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


def to_labels(
    column: pa.ChunkedArray, name: str, missing_values: tuple[str, ...], notes: list[str]
) -> np.ndarray:
    """Whole numbers if all labels are such, else trimmed text."""
    encoded = pc.dictionary_encode(as_text(column).fill_null("")).combine_chunks()
    codes = encoded.indices.to_numpy()
    spellings = one_spelling([" ".join(cell.split()) for cell in encoded.dictionary.to_pylist()])

    unknown = _UNKNOWN | {str(value).strip().lower() for value in missing_values}
    others = [cell for cell in spellings if cell != "NA" and cell.lower() not in unknown]
    if not all(cell.isupper() and len(cell) > 1 for cell in others):
        unknown.add("na")  # as R writes a gap; beside EU and APAC it is a region
    if gaps := sorted({cell for cell in spellings if cell and cell.lower() in unknown}):
        notes.append(f"In {name!r}, took {listing(gaps)} to mean unknown.")
    labels: list = [None if cell.lower() in unknown else cell for cell in spellings]

    if all(label is None or _WHOLE.fullmatch(label) for label in labels):
        labels = [label and int(label) for label in labels]
        return np.array(labels, dtype=object if None in labels else np.int64)[codes]
    tally: Counter[str] = Counter()
    for label, count in zip(labels, np.bincount(codes), strict=True):
        tally[label or ""] += int(count)
    usual = usual_spellings([label for label, _ in tally.most_common()])
    if merged := sorted(label for label in usual if usual[label] != label):
        notes.append(
            f"In {name!r}, merged {listing(merged)} with the same word as it is mostly spelt."
        )
    return np.array([usual.get(label, label) for label in labels], dtype=object)[codes]


def usual_spellings(names: list[str]) -> dict[str, str]:
    """Map "gold." to "Gold" if that comes first. Short codes (aa, Aa, AA) stay apart."""
    first: dict[str, str] = {}
    return {name: first.setdefault(same_word(name), name) for name in names if len(name) > 2}


def same_word(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")
