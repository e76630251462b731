"""Workbooks give the result of the clean table, or a message that names the cause."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from small_table import HEADER, ROLES, ROWS, assert_clean, german

from kmeanslab.errors import InputError


def workbook(rows, at=(1, 1), **other_sheets):
    book = openpyxl.Workbook()
    for title, cells in {**other_sheets, "data": rows}.items():
        sheet = book.create_sheet(title)
        for r, row in enumerate(cells, at[0]):
            for c, cell in enumerate(row, at[1]):
                sheet.cell(r, c, None if cell == "" else cell)
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: workbook([HEADER, *ROWS]),
        lambda: workbook(
            [["Report"], ["Made", datetime.date(2024, 1, 1)], [], HEADER, *ROWS], (3, 2)
        ),
        lambda: workbook([HEADER, *ROWS[:2], [], *ROWS[2:], [], ["Source: the shop"]]),
        lambda: workbook([HEADER, *([a, b, german(c), d] for a, b, c, d in ROWS)]),
        lambda: workbook(
            [HEADER, *([a, b, german(c) if c > 999 else c, d] for a, b, c, d in ROWS)]
        ),
        lambda: workbook([HEADER, *ROWS], about=[["Read me"], ["Version", 2]]),
    ],
    ids=[
        "clean",
        "titles and margins",
        "gaps and a footnote",
        "numbers as text",
        "some as text",
        "a cover sheet",
    ],
)
def test_workbooks(read, make):
    assert_clean(read(make(), "t.xlsx", **ROLES))


def test_faults_in_workbooks(read):
    two = workbook([HEADER, *ROWS], older=[HEADER, *ROWS[:4]])
    assert_clean(read(two, "t.xlsx", sheet="data", **ROLES))
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["XFD1048576"] = 1
    far.save(out := io.BytesIO())
    for content, message in [
        (two, "Set `sheet`"),
        (two[:-100], "not a workbook"),
        (workbook([["a", "b"], [1, 2], [3, "4O"], [5, 6]]), "row 3, column 'b': '4O'"),
        (out.getvalue(), "XFD1048576"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, "t.xlsx")


def altered(rows, change):
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows)))
    change(book["data"])
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_distant_cell_that_is_only_formatted_is_no_part_of_the_table(read):
    def paint(sheet):
        sheet["XFD200000"].number_format = "0.0"

    assert_clean(read(altered([HEADER, *ROWS], paint), "t.xlsx", **ROLES))


def test_a_merged_cell_counts_for_each_of_its_rows(read):
    def merge(sheet):
        for cells in ("A1:B1", "B3:B5", "B6:B7"):
            sheet.merge_cells(cells)

    rows = [["Report"], ["v", "tier"], [1.5, "gold"], [7], [3], [2.5, "tin"], [9]]
    data = read(altered(rows, merge), "t.xlsx", truth="tier")
    assert data.truth.tolist() == ["gold"] * 3 + ["tin"] * 2


@pytest.mark.parametrize("saved", [b"<v/>", b"", b"<v>0</v>", b"<v>8</v>"])
@pytest.mark.parametrize("formula", [b"<f>2*4</f>", b'<f t="shared" si="0"/>'])
def test_a_formula_needs_a_saved_value(read, formula, saved):
    rows = [["a", "twice", "b"], *([i + 0.5, "=2*4", i * i] for i in range(5))]
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(rows))) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<f>.*?(?=</c>)", formula + saved, old.read(name)))
    assert read(out.getvalue(), "t.xlsx", ignore=("twice",)).feature_names == ["a", "b"]
    if b"8" in saved:
        assert read(out.getvalue(), "t.xlsx").X[:, 1].tolist() == [8] * 5
        return
    for settings in ({}, {"hints": ("twice",)}):
        with pytest.raises(InputError, match="row 2, column 'twice' is a formula with no saved"):
            read(out.getvalue(), "t.xlsx", **settings)
