"""Tables as people save them: the clean file's result, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from small_table import HEADER, ROLES, ROWS, X, assert_clean, german, text

from kmeanslab.errors import InputError
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings


def zipped(content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("t.csv", content)
        archive.writestr("__MACOSX/._t.csv", b"\0")
    return out.getvalue()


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


def test_a_row_of_units_may_hold_a_single_sign(read):
    found = read("name,age,spend\n,-,$\nal,31.5,2.5\nbo,40.5,3.5\ncy,22.5,9.5\n")
    assert found.X[:, 1].tolist() == [2.5, 3.5, 9.5]


def test_random_floats_are_read_exactly(read):
    rng = np.random.default_rng(1)
    values = rng.standard_normal((500, 3)) * 10.0 ** rng.integers(-8, 9, (500, 3))
    for number in (repr, german):
        np.testing.assert_array_equal(read(text(";", number, values.tolist())).X, values)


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
