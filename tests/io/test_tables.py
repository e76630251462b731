"""Tables as people save them: the clean file's result, or a message that names the cause."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kmeanslab.errors import InputError
from kmeanslab.io import delimited
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table

HEADER = ["customer", "größe", "spend", "tier"]
ROWS = [
    ["007", 1.5, 1200.25, "gold"],
    ["9007199254740993", -2.25, 80, "silver"],
    ["José; Jr", 3, 15000.5, ""],
    ['a "b", c', 0.125, 7.75, "gold"],
    ["E5", 5.763, 999, "silver"],
    ["F6", 6.5, 1234, "gold"],
]
X = np.array([row[1:3] for row in ROWS], dtype=float)
ROLES = {"id": "customer", "hints": ("tier",)}


def text(delimiter=",", number=str, rows=None, **options):
    out = io.StringIO()
    rows = [HEADER, *ROWS] if rows is None else rows
    cells = [[c if isinstance(c, str) else number(c) for c in row] for row in rows]
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n"} | options).writerows(cells)
    return out.getvalue()


def german(number):
    return f"{number:,}".translate(str.maketrans(".,", ",."))


def zipped(content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("t.csv", content)
        archive.writestr("__MACOSX/._t.csv", b"\0")
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name, ReadSettings(**settings))

    return read


def assert_clean(data):
    np.testing.assert_array_equal(data.X, X)
    assert data.feature_names == ["größe", "spend"]
    assert data.ids.tolist() == [row[0] for row in ROWS]
    assert data.hints["tier"].tolist() == [row[3] or None for row in ROWS]


SAVED = {
    "clean": text(),
    "semicolons": text(";"),
    "decimal commas": text(";", lambda x: str(x).replace(".", ",")),
    "quoted decimal commas": text(",", lambda x: str(x).replace(".", ",")),
    "german thousands": text(";", german),
    "english thousands": text(",", "{:,}".format),
    "spaced thousands": text(";", lambda x: german(x).replace(".", "\u202f")),
    "currency": text(",", lambda x: f"${x:,.3f}" if x > 0 else f"(${-x})"),
    "euros": text(";", lambda x: german(x).replace("-", "−") + " €"),
    "exponents": text(number="{:.6E}".format),
    "padded numbers": text(number=" {} ".format),
    "tabs": text("\t"),
    "pipes": text("|"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "windows": text(lineterminator="\r\n"),
    "old mac": text(lineterminator="\r"),
    "doubled returns": text(lineterminator="\r\r\n"),
    "no last newline": text().rstrip("\n"),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text("\t").encode("utf-16"),
    "windows-1252": text(";").encode("cp1252"),
    "sep line": "sep=;\n" + text(";"),
    "title": "Customers, by spend\n\n" + text(),
    "padded titles": "Report;;;\nYear:;2024;;\n;;;\n" + text(";"),
    "comments": "# one\n# two, three\n" + text().replace("E5", "# four\nE5"),
    "a long preamble": "# a note\n" * 300 + text(),
    "units": text(rows=[HEADER, ["", "cm", "EUR", ""], *ROWS]),
    "no units": text(rows=[HEADER, ["", "-", "-", ""], *ROWS]),
    "empty rows": "\n" + text().replace("\n", "\n\n") + ",,,\n   \n",
    "trailing separators": text().replace("\n", ",\n"),
    "some trailing separators": text().replace("gold\n", "gold,,\n"),
    "doubled tab": text("\t").replace("E5\t", "E5\t\t"),
    "header twice": text(rows=[HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "footnote": text() + "\nSource: the shop\n",
    "totals": text(rows=[HEADER, *ROWS, ["Total", *X.sum(axis=0).tolist(), ""]]),
    "subtotals": text(rows=[HEADER, *ROWS[:2], ["A Total", -0.75, 1280.25, ""], *ROWS[2:]]),
    "saved index": pd.DataFrame(ROWS, columns=HEADER, index=[4, 2, 9, 7, 1, 30]).to_csv(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_csv_file_however_it_was_saved(read, way):
    assert_clean(read(SAVED[way], **ROLES))
    np.testing.assert_array_equal(read(SAVED[way]).X, X)  # with no names to go by


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)],
)
def test_compressed(read, suffix, pack):
    content = pack(text().encode())
    assert_clean(read(content, f"t.csv.{suffix}", **ROLES))
    with pytest.raises(InputError, match="cut off"):
        read(content[:-30], f"t.csv.{suffix}")


@pytest.mark.parametrize(
    ("content", "names", "values"),
    [
        ("1.5,2\n3,4\n", ["x1", "x2"], [[1.5, 2], [3, 4]]),
        ("1,5;2\n3,25;4\n", ["x1", "x2"], [[1.5, 2], [3.25, 4]]),
        ("1.5\t\t2\n3\t4\n5\t\t\t6\n", ["x1", "x2"], [[1.5, 2], [3, 4], [5, 6]]),
        ("  1.5   2\n 13    4\n", ["x1", "x2"], [[1.5, 2], [13, 4]]),
        ("A title\n1.5,2\n3,4\n", ["x1", "x2"], [[1.5, 2], [3, 4]]),
        ("ann,1.5\nbob,4\n", ["x2"], [[1.5], [4]]),
        ("# a b\n1.5 2\n3 4\n", ["a", "b"], [[1.5, 2], [3, 4]]),
        ("# a,b\n1.5,2\n3,4\n", ["a", "b"], [[1.5, 2], [3, 4]]),
        ('"a" "b"\n"1" 1.5 2\n"2" 3 4\n', ["a", "b"], [[1.5, 2], [3, 4]]),
        ("0,1\n1.5,2\n3,7\n", ["0", "1"], [[1.5, 2], [3, 7]]),
        (",0,1\n0,5,2\n1,3,7\n", ["0", "1"], [[5, 2], [3, 7]]),
        ("land,2019,2020\nA,5,2\nB,3,7\n", ["2019", "2020"], [[5, 2], [3, 7]]),
        ("n,a\nx\0,1.5\ny,22\n", ["a"], [[1.5], [22]]),
        pytest.param(f"n,a\n{'x' * 200_000},1.5\n", ["a"], [[1.5]], id="a long cell"),
        ("a\n1.5\n\n2\n", ["a"], [[1.5], [2]]),
        ("ID,OD\n1.5,2\n3,4.5\n", ["ID", "OD"], [[1.5, 2], [3, 4.5]]),
        (
            "Sales\n,v,v\nyear,2020,2021\ng,,\nx,1,5\ny,3,9\n",
            ["v 2020", "v 2021"],
            [[1, 5], [3, 9]],
        ),
        ("c,x,x\nd,p,q\ng,,\nu,1,5\nv,3,9\n", ["x p", "x q"], [[1, 5], [3, 9]]),
        ('a,t\n1.5,"x\nwas\n5,50 then"\n3,y\n', ["a"], [[1.5], [3]]),
        ("a,a\n1,5\n3,9\n", ["a", "a (2)"], [[1, 5], [3, 9]]),
        ("a,b\n7%,1\n12.5%,2\n", ["a", "b"], [[0.07, 1], [0.125, 2]]),
        (
            "time,40,50,60\ng1,0.1,-0.2,0.3\ng2,0.5,0.4,1.5\n",
            ["40", "50", "60"],
            [[0.1, -0.2, 0.3], [0.5, 0.4, 1.5]],
        ),
        ('n,t,b\n1.5,"a, b\nc, d",2\n3,x,4\n', ["n", "b"], [[1.5, 2], [3, 4]]),
        ("g,a,b\n,mean,mean\nx,1,5\ny,3,9\n", ["a", "b"], [[1, 5], [3, 9]]),
        ('a,b\n"x\ny",1\n"z",2\n', ["b"], [[1], [2]]),
        ('a, b\n"x, y", 1\nz, "2"\n', ["b"], [[1], [2]]),
    ],
)
def test_layouts(read, content, names, values):
    data = read(content)
    assert (data.feature_names, data.X.tolist()) == (names, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\nx,y\n", "no column of numbers"),
        ("a,b\n1,2\n\n3,4O\n5,6\n", "line 4, column 'b': '4O' is not a number"),
        ("a,b\n1.x,2\n3,4\n5,6\n", "line 2, column 'a': '1.x'"),
        ("1.x,2\n3,4\n5,6\n", "line 1, column 'x1': '1.x'"),
        (
            "a;b\n1,5;2\n2,5;3\n3.5;4\n",
            "line 4, column 'a': '3.5' is not a number with a decimal c",
        ),
        ("a\tb\n5.554\t0.5\n5,763\t0.7\n5.291\t0.1\n", "line 3.*'5,763' could be"),
        ("a;b\n1.234;2\n5.678;3\n", "line 2.*`decimal`"),
        ('a,b\n"1,234",2\n"5,678",3\n', "line 2.*`decimal`"),
        ("a\n1,5\n2,5\n", "decimal comma"),
        ("a,b\n$1,2\n$3,4\n€5,6\n", "line 4.*another unit"),
        ("a,b\n1%,2\n3%,4\n5,6\n", "line 4.*another unit"),
        ("a,b\n1,2\n3,inf\n5,6\n", "line 3, column 'b': 'inf'"),
        ("a,b\n1,2\n3,\n5,NA\n", "line 3, column 'b' has no value .2 are"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells"),
        ("a,b\n1,2\n4,5,5\n6,7\n", "line 3 has 3 cells"),
        ('a,b\nx,1\n"y,2\nz,3\n"w,4\nv,5\n', "line 3 has a stray or unclosed quote"),
        ("0,1,2\n5,3,9\n4,4,1\n", "header or a row of data"),
        ("n,a\nx,1\ny,2\nAverage,1.5\n", "line 4, the last.*`skip_footer`"),
        ('n,a,b\nx,1,2\n",3,4\ny,5,6\n",7,8\nz,9,1\n', "lines 3 and 5 have stray quotes"),
        ('a,n\n1,x\n3,"\n5,"\n9,z\n', "lines 3 and 4 have stray quotes"),
        ('a;n;b\n1;x;2\n3;"big;4\n5;y;6\n7;12";8\n', "lines 3 and 5 have stray quotes"),
        ("time,40\n" + "".join(f"g{i},0.{i}\n" for i in range(1, 9)), "header or a row of data"),
        ("gene,0,5,30\ng1,5,3,9\ng2,4,14,1\ng3,0,2,7\n", "header or a row of data"),
        ('n  a\nx  1\n"  3\ny  5\n"  7\nz  9\n', "lines 3 and 5 have stray quotes"),
        ("hour,0,6,12\na,5,3,9\nb,4,14,1\nc,0,2,7\n", "header or a row of data"),
        (bytes(range(256)), "not text"),
        ("<!DOCTYPE html>\n<p>1,2</p>\n", "HTML"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, content, message):
    with pytest.raises(InputError, match=f"^t.csv: .*{message}"):
        read(content)


def test_settings_resolve_what_is_ambiguous(read):
    assert read("a;b\n1.234;2\n", decimal=",").X.tolist() == [[1234, 2]]
    assert read("a;b\n1.234;2\n", decimal=".").X.tolist() == [[1.234, 2]]
    assert read("a\n1,5\n2,5\n", delimiter=";").X.tolist() == [[1.5], [2.5]]
    assert len(read("0,1,2\n5,3,9\n4,4,1\n", header=False).X) == 3
    assert len(read("0,1,2\n5,3,9\n4,4,1\n", header=True).X) == 2
    assert len(read("n,a\nx,1\ny,2\nAverage,1.5\n", skip_footer=1).X) == 2
    assert read("9,9\na,b\n1,2\n", skip_rows=1).feature_names == ["a", "b"]
    assert read("цена,b\n1,2\n".encode("cp1251"), encoding="cp1251").feature_names[0] == "цена"


def test_columns_that_are_no_features_are_left_out_aloud(read):
    rng = np.random.default_rng(0)
    others = {
        "Unnamed: 0": rng.permutation(900)[:30],
        "position": np.arange(1, 31),
        "CustomerID": rng.integers(0, 9, 30),
        "id_cliente": rng.integers(0, 9, 30),
        "card": 2**60 + rng.integers(0, 10**9, 30),
        "branch": [f"{i:03}" for i in rng.integers(0, 200, 30)],
        "joined": 20240101 + rng.integers(0, 28, 30),
        "seen": ["2024-01-31"] * 30,
        "name": ["Ann"] * 30,
        "member": [True, False] * 15,
        "cluster": rng.integers(0, 3, 30),
        "blank": [None] * 30,
    }
    features = {
        "number of orders": rng.integers(0, 9, 30),
        "paid": rng.permutation(900)[:30],
        "phone calls": rng.integers(0, 9, 30),
        "time": rng.random(30),
    }
    content = pd.DataFrame(others | features).to_csv(index=False)
    data = read(content)
    assert data.feature_names == list(features)
    assert all(repr(name) in data.notes[-1] for name in others)
    chosen = read(content, features=("ph*,pa*", "member,branch"), ignore=("paid",))
    assert chosen.feature_names == ["branch", "member", "phone calls"]
    assert chosen.X[:2, 1].tolist() == [1, 0]
    with pytest.raises(InputError, match="Did you mean 'paid'"):
        read(content, truth="payd")


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("sales_to_date", 0, 900),
        ("lines_of_code", 0, 900),
        ("minutes_on_phone", 0, 900),
        ("sales_target", 0, 50),
        ("spend per customer", 0, 10**6),
        ("visits per id", 0, 9),
        ("atoms", 1e15, 5e15),
        ("paid", 0, 10**6),
        ("amount_owed", 40_000, 48_000),
        ("salary", 40_000, 48_000),
        ("revenue", 10**8, 10**9),
        ("mass", 1e22, 1e25),
    ],
)
@pytest.mark.parametrize("arrange", [np.array, np.sort])
def test_a_measurement_is_clustered_whatever_its_name_or_range(read, name, low, high, arrange):
    rng = np.random.default_rng(0)
    values = arrange(rng.uniform(low, high, 40).round())
    frame = pd.DataFrame({name: values, "other": rng.random(40)})
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).X, frame)


def test_numbers_that_may_be_codes_or_dates_get_a_warning(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"v": rng.random(30), "created": 45000 + rng.integers(0, 300, 30)})
    assert "'created' is clustered, though" in read(frame.to_csv(index=False)).notes[0]


@pytest.mark.parametrize("keys", [["shop"], ["shop", "day"]])
@pytest.mark.parametrize("statistics", [["mean", "max"], ["mean"]])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_several_rows_of_headings_are_joined(tmp_path, keys, statistics, suffix):
    frame = pd.DataFrame(
        np.random.default_rng(0).integers(99, size=(24, 2)) / 4, columns=["a", "b"]
    )
    frame = frame.assign(shop=list("pqrs") * 6, day=list("mtw") * 8)
    summary = frame.groupby(keys)[["a", "b"]].agg(statistics)
    (summary.to_csv if suffix == "csv" else summary.to_excel)(tmp_path / f"t.{suffix}")
    data = read_dataset(tmp_path / f"t.{suffix}", ReadSettings(id="shop"))
    assert data.feature_names == [" ".join(column) for column in summary.columns]
    assert data.ids.tolist() == summary.reset_index()["shop"].tolist()
    np.testing.assert_allclose(data.X, summary)


def test_the_work_of_reading_grows_as_the_columns_do(read, monkeypatch):
    """Arrow builds the list of headings anew each time, so one look a column is quadratic."""
    looks = []

    class Counting:
        def __init__(self, cells):
            self.cells = cells

        def __len__(self):
            return len(self.cells)

        def __getattr__(self, name):
            looks[-1] += name in ("column_names", "columns")
            return getattr(self.cells, name)

    monkeypatch.setattr(delimited, "Table", lambda c, *a, **k: Table(Counting(c), *a, **k))
    for columns in (50, 500):
        content = text(rows=np.random.default_rng(0).random((5, columns)).tolist())
        looks.append(0)
        assert read(content).X.shape == (5, columns)
    assert looks[0] == looks[1] > 0


def test_what_may_be_an_id_or_a_class_is_never_clustered_silently(read):
    rng = np.random.default_rng(0)
    columns = [rng.permutation(10**6)[:200], rng.permutation(400)[:200], rng.integers(3, size=200)]
    data = read(text(rows=np.transpose(columns).tolist()))
    assert data.feature_names == ["x1", "x3"]
    for part in ("'x1' is clustered, though", "'x2' (an id)", "'x3' is clustered, though"):
        assert part in " ".join(data.notes)


def test_one_argument_may_list_patterns_and_names(read):
    content = 'a1,a2,b1,c,"d, e"\n1.5,2,3,4,5\n'
    assert read(content, features=("a*,b*",)).feature_names == ["a1", "a2", "b1"]
    assert read(content, ignore=("a*, c",)).feature_names == ["b1", "d, e"]
    assert read(content, features=("d, *",)).feature_names == ["d, e"]


def test_missing_values(read):
    content = "a,b,t\n1,10,x\n,20,y\n2,-999.0,z\n9,60,x\n"
    settings = {"missing_values": ("-999",), "truth": "t"}
    dropped = read(content, missing="drop", **settings)
    assert dropped.X.tolist() == [[1, 10], [9, 60]] and dropped.truth.tolist() == ["x", "x"]
    assert dropped.kept.tolist() == [True, False, False, True] and "lines 3, 4" in dropped.notes[-1]
    assert read(content, missing="mean", **settings).X[1:3].tolist() == [[4, 20], [2, 30]]
    assert read(content, missing="median", **settings).X[1:3].tolist() == [[2, 20], [2, 20]]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "2.0", "", "NA"], [1, 2, None, None]),
        (["Gold", "gold ", "Gold", "None"], ["Gold", "Gold", "Gold", "None"]),
        (["Élan", "Élan", "E\u0301lan", "élan."], ["Élan"] * 4),
        (["7", "7.0", "new"], ["7", "7", "new"]),
        (["1.0", "1.1", "1"], ["1.0", "1.1", "1"]),
        (["EU", "NA", "#N/A"], ["EU", "NA", None]),
        (["01", "1", "aa", "Aa"], ["01", "1", "aa", "Aa"]),
    ],
)
def test_labels(read, cells, labels):
    content = "x,t\n" + "".join(f"0.5,{cell}\n" for cell in cells)
    assert read(content, truth="t").truth.tolist() == labels


def test_an_earlier_result_is_not_clustered(read):
    content = (
        "membership_years,x,cluster,disagreement,membership_a\n3.5,1.5,a,,0.9\n2.5,7,b,0.2,0.1\n"
    )
    assert read(content).feature_names == ["membership_years", "x"]


def test_a_row_of_units_may_hold_a_single_sign(read):
    found = read("name,age,spend\n,-,$\nal,31.5,2.5\nbo,40.5,3.5\ncy,22.5,9.5\n")
    assert found.X[:, 1].tolist() == [2.5, 3.5, 9.5]


def test_random_floats_are_read_exactly(read):
    rng = np.random.default_rng(1)
    values = rng.standard_normal((500, 3)) * 10.0 ** rng.integers(-8, 9, (500, 3))
    for number in (repr, german):
        np.testing.assert_array_equal(read(text(";", number, values.tolist())).X, values)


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


def test_parquet(read):
    frame = pd.DataFrame(ROWS, columns=HEADER, index=[4, 2, 9, 7, 1, 30])
    frame = frame.astype({"tier": "category"}).assign(seen=pd.Timestamp("2024-01-01"))
    assert_clean(read(frame.to_parquet(), "t.parquet", **ROLES))
    vectors = pd.DataFrame({"e": list(X), "tags": [["a"]] * len(X)})
    np.testing.assert_array_equal(read(vectors.to_parquet(), "t.parquet").X, X)
    with pytest.raises(InputError, match="not a whole Parquet"):
        read(frame.to_parquet()[:-9], "t.parquet")


def test_the_seeds_file_as_a_users_table(mirror):
    path = mirror / "seeds_dataset.txt"
    data = read_dataset(path, ReadSettings(truth="8"))
    np.testing.assert_array_equal(np.column_stack([data.X, data.truth]), np.loadtxt(path))
