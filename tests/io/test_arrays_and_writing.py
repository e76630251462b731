import csv

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from kmeanslab.errors import InputError
from kmeanslab.io.read import read_dataset, read_labels
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.write import write_csv

X = np.arange(12, dtype=np.float32).reshape(4, 3)


def test_a_npy_file_stays_on_disk(tmp_path):
    np.save(tmp_path / "x.npy", X.reshape(2, 2, 3))
    data = read_dataset(tmp_path / "x.npy")
    assert isinstance(data.X, np.memmap) and data.X.tolist() == X.reshape(2, 6).tolist()


def test_columns_of_arrays_take_roles(tmp_path):
    np.save(tmp_path / "x.npy", X)
    data = read_dataset(tmp_path / "x.npy", ReadSettings(truth="3"))
    assert data.X.tolist() == X[:, :2].tolist() and data.truth.tolist() == [2, 5, 8, 11]
    np.save(tmp_path / "r.npy", np.rec.fromarrays([list("abcd"), X[:, 1]], names="name,v"))
    assert read_dataset(tmp_path / "r.npy").X.tolist() == X[:, 1:2].tolist()


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a data file was unpickled",)


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("x.npy", lambda path: np.save(path, np.array([Trap()])), "never unpickled"),
        ("x.npz", lambda path: np.savez(path, X=np.array([Trap()])), "never unpickled"),
        ("x.pkl", lambda path: pd.to_pickle(Trap(), path), "not a table"),
        ("x.npy", lambda path: pd.to_pickle(Trap(), path), "not a NumPy file"),
        ("x.npz", lambda path: pd.to_pickle(Trap(), path), "not a NumPy file"),
        ("x.npy", lambda path: np.save(path, X * 1j), "not real numbers"),
        ("x.npy", lambda path: np.save(path, X[:0]), "no rows"),
        ("x.npz", lambda path: np.savez(path, a=X, b=X), "`array` to one of 'a', 'b'"),
    ],
)
def test_bad_arrays(tmp_path, name, save, message):
    save(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path / name)


@pytest.mark.parametrize("text", ["a\n\nb\na\n", "tier\na\n\nb\na\n", 'tier\r\na\r\n""\r\nb\r\na'])
def test_a_file_of_labels_keeps_its_gaps(tmp_path, text):
    (tmp_path / "y.csv").write_text(text)
    assert read_labels(tmp_path / "y.csv", 4, []).tolist() == ["a", None, "b", "a"]
    with pytest.raises(InputError, match="labels"):
        read_labels(tmp_path / "y.csv", 5, [])


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("id;guess\n1;cat\n2;dog\n3;cat\n", "guess"),
        ("guess,shop\ncat,Store 1\ndog,Store 2\ncat,Store 3\n", "guess"),
        ("guess\ncat\ndog\ncat\n", "guess"),
        ("id,cat,dog\n1,0.9,0.1\n2,0.4,0.6\n3,1,0\n", None),
        ("cat;dog\n0,9;0,1\n0,4;0,6\n1;0\n", None),
    ],
)
def test_labels_from_a_wider_table(tmp_path, text, column):
    (tmp_path / "y.csv").write_text(text)
    assert read_labels(tmp_path / "y.csv", 3, [], column).tolist() == ["cat", "dog", "cat"]


@pytest.mark.parametrize("heading", ["", "tier\n"])
def test_the_last_labels_may_be_unknown(tmp_path, heading):
    (tmp_path / "y.csv").write_text(heading + "a\na\n\n\n")
    assert read_labels(tmp_path / "y.csv", 4, []).tolist() == ["a", "a", None, None]


def test_labels_go_by_id_and_never_by_order_against_the_ids(tmp_path):
    def labels(ids, own=("07", "08", "09", "10")):
        lines = [f"{id},{label}\n" for id, label in zip(ids, "aabb", strict=True)]
        (tmp_path / "y.csv").write_text("".join(["id,tier\n", *lines]))
        return "".join(read_labels(tmp_path / "y.csv", 4, [], "tier", pa.table({"id": list(own)})))

    assert labels(["10", "07", "09", "08"]) == "abba"
    assert labels("1123", own="1123") == "aabb"
    with pytest.raises(InputError, match="'id' seems to hold ids, but some repeat"):
        labels(["10", "07", "09", "09"])
    with pytest.raises(InputError, match="few are spelt as in the data"):
        labels(["10", "7", "9", "8"])


def test_the_same_ids_under_another_heading_and_in_another_order_are_refused(tmp_path):
    (tmp_path / "y.csv").write_text("customer,tier\nc,a\nb,a\na,b\n")
    with pytest.raises(InputError, match="'customer' holds the data's 'id'"):
        read_labels(tmp_path / "y.csv", 3, [], "tier", pa.table({"id": list("abc")}))
    in_order = read_labels(tmp_path / "y.csv", 3, [], "tier", pa.table({"id": list("cba")}))
    assert "".join(in_order) == "aab"


def test_an_encoding_may_name_its_byte_order_mark(tmp_path):
    (tmp_path / "x.csv").write_text("größe,b\n1.5,2.5\n", "utf-8-sig")
    found = read_dataset(tmp_path / "x.csv", ReadSettings(encoding="UTF-8-sig"))
    assert found.feature_names == ["größe", "b"]


def test_a_wider_table_needs_a_column(tmp_path):
    (tmp_path / "y.csv").write_text("a;b\n1;5\n2;5\n")
    with pytest.raises(InputError, match="Name the column"):
        read_labels(tmp_path / "y.csv", 2, [])


def test_probabilities_become_labels(tmp_path):
    np.save(tmp_path / "p.npy", [[0.1, 0.9], [0.8, 0.2], [np.nan, np.nan]])
    assert read_labels(tmp_path / "p.npy", 3, []).tolist() == [1, 0, None]


def test_written_text_comes_back_but_for_formulas(tmp_path):
    rng = np.random.default_rng(0)
    safe = ["007", "-3", "+4.5e-3", "-1.234,5 €", "-", 'a"b', "a,b", "a\nb", "é", "", " x "]
    safe += ["x" + "".join(rng.choice(list('a,;"\n\r\t= é'), 6)) for _ in range(200)]
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t1", "-2+3+cmd|' /C x'!A0"]
    write_csv(tmp_path / "t.csv", {"=h": safe + formulas})
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=h", *safe, *("'" + formula for formula in formulas)]


def test_written_numbers_come_back_exactly(tmp_path):
    values = np.r_[np.random.default_rng(0).standard_normal(70_000) * 1e-5, np.nan]
    write_csv(tmp_path / "t.csv", pd.DataFrame({"i": range(len(values)), "v": values}))
    np.testing.assert_array_equal(np.genfromtxt(tmp_path / "t.csv", delimiter=",")[1:, 1], values)


def test_cells_are_quoted_only_in_a_file_that_needs_it(tmp_path):
    write_csv(tmp_path / "t.csv", {"id": ["007", None], "v": [1.5, np.nan]})
    assert (tmp_path / "t.csv").read_text() == "id,v\n007,1.5\n,\n"
    write_csv(tmp_path / "t.csv", {"id": ["a;=1+1", None], "v": [1.5, np.nan]})
    assert (tmp_path / "t.csv").read_text() == 'id,v\n"a;=1+1",1.5\n,\n'


@pytest.fixture
def join(tmp_path):
    def join(data, labels, **settings):
        (tmp_path / "x.csv").write_text(data)
        (tmp_path / "y.csv").write_text(labels)
        cells = read_dataset(tmp_path / "x.csv", ReadSettings(**settings)).cells
        return read_labels(tmp_path / "y.csv", len(cells), [], "tier", cells).tolist()

    return join


@pytest.mark.parametrize("ids", [("7.0", "100000.0", "3.0"), ("7", "1e+05", "3")])
def test_ids_saved_as_floats_are_the_same_ids(join, ids):
    labels = "id,tier\n{},a\n{},b\n{},c\n".format(*ids)
    assert join("id,x\n3,0.5\n7,1.5\n100000,2.5\n", labels) == ["c", "a", "b"]


@pytest.mark.parametrize("x", [(0.5, 1.5, 2.5), (50, 17, 23)])
def test_labels_are_never_joined_on_a_measurement(join, x):
    data = "id,x\np,{}\nq,{}\nr,{}\n".format(*x)
    with pytest.raises(InputError, match="no ids in common"):
        join(data, "x,id,tier\n{2},s,a\n{0},t,b\n{1},u,c\n".format(*x), id="id")
    with pytest.raises(InputError, match="'x' shows another order"):
        join(data, "x,tier\n{2},a\n{0},b\n{1},c\n".format(*x))
    assert join(data, "x,tier\n{},a\n{},b\n{},c\n".format(*x)) == ["a", "b", "c"]


def test_the_named_id_decides_a_join(join):
    data, labels = "n,who,x\na,p,1.5\nb,q,2\n", "n,who,tier\na,q,gold\nb,p,tin\n"
    assert join(data, labels, id="who") == ["tin", "gold"]
