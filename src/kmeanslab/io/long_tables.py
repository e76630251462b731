"""Notice a long table, whose column of values pools things that have nothing in common."""

import re
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from kmeanslab.io.dataset import Dataset
from kmeanslab.io.write import as_text

_MOST_MEASUREMENTS = 3  # the value, and perhaps a year and a numeric id
_INDICATOR = re.compile("(?i)indicator|variable|measure|metric|series")
_MOST_KEYS = 8
_ROWS = 20_000
_FULL = 0.6  # the share of all pairs of id and indicator that must be there


def long_table_warning(dataset: Dataset) -> str | None:
    """A sentence, if the rows are the pairs of two columns (and perhaps a third, such as years)."""
    table = dataset.table
    if table is None or dataset.is_sparse or len(dataset.feature_names) > _MOST_MEASUREMENTS:
        return None
    keys: dict[str, tuple[np.ndarray, int]] = {}
    varying = [
        n for n, x in zip(dataset.feature_names, dataset.X[:_ROWS].T, strict=True) if np.ptp(x)
    ]
    for name, column in zip(table.names, table.cells.slice(0, _ROWS).columns, strict=True):
        encoded = pc.dictionary_encode(as_text(column).fill_null("")).combine_chunks()
        if 2 <= len(encoded.dictionary) <= len(column) / 2 and len(keys) < _MOST_KEYS:
            keys[name] = encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)
    for size in (2, 3):
        for names in combinations(keys, size):
            codes, counts = zip(*(keys[name] for name in names), strict=True)
            values = [name for name in varying if name not in names]
            labels = sorted(
                (name for name in names if name not in dataset.feature_names),
                key=lambda name: (not _INDICATOR.search(name), keys[name][1]),
            )
            # Several columns of values make a panel, unless a heading speaks of indicators.
            is_pooled = len(values) == 1 or (values and any(map(_INDICATOR.search, labels)))
            if not (is_pooled and labels) or len(codes[0]) < _FULL * np.prod(counts):
                continue
            if len(np.unique(np.ravel_multi_index(codes, counts))) >= 0.98 * len(codes[0]):
                each, what = " and ".join(map(repr, names)), repr(labels[0])
                return (
                    f"This looks like a long table, with a row for each {each}, so {values[0]!r} "
                    f"pools the values of every {what}. Pivot it to a column for each {what}."
                )
    return None
