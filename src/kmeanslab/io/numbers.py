"""Numbers as people write them: 1,5 and 1.234,50 € and (12) and 7%."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeanslab.io.table import to_mask

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", *"-–—?."]
)

# These patterns are run by both Python and Arrow, so they keep to the syntax that both know.
_GAP = " \u00a0\u202f\u2009'’"
_UNIT = r"(?:%|(?:US|R|A|C)?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr|zł)"
_BEFORE = rf"[{_GAP}]*(?:{_UNIT}[{_GAP}]*)?"
_AFTER = rf"(?:[{_GAP}]*{_UNIT})?"


def _pattern(decimal: str) -> str:
    mark, group = re.escape(decimal), "," if decimal == "." else "."
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*[{group}{_GAP}][0-9]{{3}})+)"
    if decimal == ",":
        whole = whole.replace("(?:,[0-9]{2})*", "")  # lakhs and crores go with a decimal point
    size = rf"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    return (
        rf"^(?:{_BEFORE}(?:[-+−–]{_BEFORE})?{size}{_AFTER}"
        rf"|{_BEFORE}\({_BEFORE}{size}{_AFTER}\){_AFTER}"
        rf"|{_BEFORE}{size}-{_AFTER})$"
    )


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
_MATCHERS = {decimal: re.compile(pattern).match for decimal, pattern in _PATTERNS.items()}


def is_number(cell: str) -> bool:
    return any(match(cell.strip()) for match in _MATCHERS.values())


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


class Survey(NamedTuple):
    """Counts over a sample of a column's filled cells."""

    filled: int
    numbers: int
    points: int  # numbers only if the decimal mark is a point
    commas: int


def survey(cells: list[str]) -> Survey:
    fits = [(bool(_MATCHERS["."](cell)), bool(_MATCHERS[","](cell))) for cell in cells]
    return Survey(
        filled=len(fits),
        numbers=len(fits) - fits.count((False, False)),
        points=fits.count((True, False)),
        commas=fits.count((False, True)),
    )


def blank_out(text: pa.ChunkedArray, spellings: frozenset[str]) -> pa.ChunkedArray:
    """Trimmed cells, with null for those that spell "missing"."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(spellings, pa.string())), None, text)


def parse_plain(text: pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    """The values if all are bare numbers, else None. Most columns need no more than this."""
    if decimal == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    with suppress(pa.ArrowInvalid):
        return text.cast(pa.float64()).to_numpy()
    return None


class Parsed(NamedTuple):
    values: np.ndarray  # NaN where the cell is null or wrong
    wrong: np.ndarray  # cells that are no number
    odd_unit: np.ndarray  # cells whose currency or percent sign is not the column's
    grouped: np.ndarray  # cells whose thousands are set apart by the other mark
    two_ways: np.ndarray  # those of them that would also be numbers with that as the decimal mark


def parse_formatted(text: pa.ChunkedArray, decimal: str) -> Parsed:
    """Parse trimmed cells that may have grouped digits, a currency or a percent sign."""

    def matching(pattern: str) -> np.ndarray:
        return to_mask(pc.match_substring_regex(text, pattern))

    other = "," if decimal == "." else "."
    valid = matching(_PATTERNS[decimal])
    bare = pc.replace_substring_regex(text, rf"{_UNIT}|[{_GAP}{other}()−–]|-$", "")
    bare = pc.replace_substring_regex(bare, r"^[-+]|-$", "")
    bare = pc.if_else(valid, pc.replace_substring(bare, decimal, "."), None)
    # The exponent moves the point exactly; dividing by 100 would round a second time.
    percent = valid & matching("%")
    if percent.any():
        scaled = pc.binary_join_element_wise(bare, "e-2", "")
        bare = pc.if_else(percent & ~matching("[0-9][eE]"), scaled, bare)
    values = bare.cast(pa.float64()).to_numpy() * np.where(matching(r"(^|[^eE])[-−–(]"), -1, 1)
    if percent.any():
        values[percent & matching("[0-9][eE]")] /= 100

    units = pc.struct_field(pc.extract_regex(text, f"(?P<unit>{_UNIT})"), "unit")
    odd_unit = np.zeros(len(text), bool)
    if counts := pc.value_counts(units.drop_null()).to_pylist():
        usual = max(counts, key=lambda entry: entry["counts"])["values"]
        odd_unit = to_mask(pc.not_equal(units, usual))
        if usual == "%":  # a bare 12 among percentages could be 12% or 1200%
            bare_cells = valid & ~percent & (values != 0)
            odd_unit = odd_unit | (percent if bare_cells.sum() > percent.sum() else bare_cells)
    wrong, grouped = to_mask(text.is_valid()) & ~valid, valid & matching(re.escape(other))
    return Parsed(values, wrong, odd_unit, grouped, grouped & matching(_PATTERNS[other]))
