"""A column of text as the numbers of its levels."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.io.identifiers import one_spelling
from kmeanslab.io.labels import same_word
from kmeanslab.io.write import as_text

MOST_LEVELS = 50  # of a column that nobody named; with more it is likelier a name than a category
UNSEEN = -1.0
_WORDS = frozenset(["none"])  # a gap among numbers, but a level among categories


def to_codes(
    cells: pa.ChunkedArray, missing: frozenset[str], levels: list[str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the levels, NaN for a gap; and the levels, the commonest first.

    Where the levels are given, any other text is `UNSEEN`.
    """
    encoded = pc.dictionary_encode(as_text(cells).fill_null("")).combine_chunks()
    places = encoded.indices.to_numpy()
    texts = one_spelling([" ".join(cell.split()) for cell in encoded.dictionary.to_pylist()])
    gaps = missing - _WORDS
    if all(text.isupper() and len(text) > 1 for text in texts if text.lower() not in gaps):
        gaps -= {"na"}  # beside EU and APAC it is a region
    if levels is None:
        counts = np.bincount(places, minlength=len(texts)).tolist()
        spellings: dict[str, str] = {}
        tally: Counter[str] = Counter()
        for count, text in sorted(zip(counts, texts, strict=True), key=lambda p: (-p[0], p[1])):
            if text.lower() not in gaps:
                tally[spellings.setdefault(_key(text), text)] += count
        levels = sorted(tally, key=lambda level: (-tally[level], level))
    known = {_key(level): code for code, level in enumerate(levels)}
    codes = [known.get(_key(text), np.nan if text.lower() in gaps else UNSEEN) for text in texts]
    return np.array(codes, np.float64)[places], levels


def _key(text: str) -> str:
    """Gold and gold are one level, but short codes such as Aa and AA stay apart."""
    return same_word(text) if len(text) > 2 or text.lower() == "no" else text
