"""Which columns of a table are features, and what their cells and headings mean."""

import numpy as np
import pandas as pd
import pytest
from small_table import text

from kmeanslab.errors import InputError
from kmeanslab.io import delimited
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.table import Table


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
