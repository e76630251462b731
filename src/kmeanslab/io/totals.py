"""Rows that sum other rows. Clustered with the rest, each would take a cluster for itself."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.errors import InputError
from kmeanslab.io.table import Table, to_mask
from kmeanslab.io.write import as_text, text_bytes

_SUM = r"(?i)^\s*((sub-?|grand |.* )?totals?|sum|summe|gesamt\w*|totale|totaal)\s*:?\s*$"
_SUMMARY = r"(?i)^\s*(average|mean|median|count)\s*:?\s*$"
_FEWEST_TO_JUDGE = 6


def find_totals(table: Table, features: dict[int, np.ndarray]) -> np.ndarray:
    """A mask of the rows that are labelled as totals and hold sums. A doubtful last row stops."""
    rows = len(table.places)
    text = [
        as_text(column)
        for position, column in enumerate(table.cells.columns)
        if position not in features and column.type in (pa.string(), pa.large_string())
    ]
    labelled = np.zeros(rows, bool)
    for column in text:
        contents = (text_bytes(chunk).to_pybytes().lower() for chunk in column.chunks)
        if any(word in content for content in contents for word in (b"tota", b"sum", b"gesamt")):
            labelled |= to_mask(pc.match_substring_regex(column, _SUM))

    totals = np.zeros(rows, bool)
    start = 0
    for row in np.flatnonzero(labelled).tolist():
        last = row == rows - 1
        totals[row] = _sums(features, row, slice(start, row)) or (
            last and _sums(features, row, np.flatnonzero(~totals[:row]))
        )
        start = row + 1
    if not totals[-1]:
        alone = labelled[-1] and labelled.sum() == 1
        summary = any(pc.match_substring_regex(column[-1:], _SUMMARY)[0].as_py() for column in text)
        unnamed = rows >= _FEWEST_TO_JUDGE and _sums(features, rows - 1, slice(rows - 1), share=1)
        if rows > 1 and (alone or summary or unnamed):
            raise InputError(
                f"{table.unit} {table.places[-1]}, the last, looks like a summary of the others. "
                "Set `skip_footer` to the number of rows to leave out at the end, or to 0."
            )
    return totals


def _sums(
    features: dict[int, np.ndarray], row: int, parts: slice | np.ndarray, share: float = 0.5
) -> bool:
    """Whether `share` of a row's numbers, other than 0, are the sums of `parts` up to rounding."""
    pairs = [(values[row], np.nansum(values[parts])) for values in features.values()]
    agree = [abs(a - b) <= 2e-3 * abs(a) for a, b in pairs if abs(a) > 0]
    return bool(agree) and sum(agree) >= share * len(agree)
