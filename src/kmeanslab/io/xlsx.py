"""What an .xlsx sheet's XML shows and Calamine does not: its size, and formulas with no value."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from kmeanslab.io.memory import require_memory

_CELL = rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?'
_FILLED = re.compile(_CELL + rb"(?:v|is|f)\b")
_FORMULA = re.compile(_CELL + rb"f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v\b[^>/]*>([^<]*))?")
_BYTES_A_CELL = 48
_SMALL_SHEET = 10**6  # cells


def check_sheet(path: Path, name: str) -> list[tuple[int, int]]:
    """Refuse a sheet too large to load. Return the row and column, from 0, of unsaved formulas."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        require_memory(4 * sum(part.file_size for part in archive.filelist), "reading it")
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = archive.read("xl/workbook.xml")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.attrib["Target"] for link in links}
        target = {
            entry.get("name"): targets[link]
            for entry in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            for key, link in entry.items()
            if key.endswith("}id") and link
        }[name]
        sheet = archive.read("xl/" + target.lstrip("/").removeprefix("xl/"))

    # A sheet is held as a full rectangle, so one stray value far away can take all memory.
    # The size that it declares also counts cells that are only formatted.
    declared = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet[:4096])
    if declared and _number(declared[1]) * int(declared[2]) > max(_SMALL_SHEET, len(sheet)):
        filled = _FILLED.findall(sheet) or [(b"A", b"1")]
        right, bottom = max({c for c, _ in filled}, key=_number), max(int(r) for _, r in filled)
        require_memory(
            _BYTES_A_CELL * _number(right) * bottom,
            f"a sheet that reaches to cell {right.decode()}{bottom}",
            "Delete the rows and columns beyond the table.",
        )
    formulas = list(_FORMULA.finditer(sheet)) if re.search(rb"f[ >]", sheet) else []
    # A program that cannot calculate saves nothing, or saves 0 and asks for a recalculation.
    zeros = b'fullCalcOnLoad="1"' in book and all(cell[3] == b"0" for cell in formulas)
    unsaved = (cell for cell in formulas if zeros or not (cell[3] or b't="str"' in cell[0]))
    return [(int(cell[2]) - 1, _number(cell[1]) - 1) for cell in unsaved]


def _number(letters: bytes) -> int:
    """A column's number from 1."""
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))
