import csv

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from kmeanslab.errors import InputError
from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.io.write import write_csv

X = np.random.default_rng(0).random((12, 2))
FRAME = pd.DataFrame(X, columns=["a", "b"])


@pytest.mark.parametrize("name", ["rows.parquet", "export"])
def test_a_folder_of_parts_is_read_in_order(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    for row in range(12):
        FRAME[row : row + 1].to_parquet(folder / f"part.{row}.parquet")
    for other in ("_SUCCESS", ".part.0.parquet.crc", "README.md"):
        (folder / other).touch()
    np.testing.assert_array_equal(read_dataset(folder).X, X)


def test_partitions_and_columns_of_later_parts_are_kept(tmp_path):
    for shop, part in [("east", FRAME[:6][["a"]]), ("west", FRAME[6:])]:
        (tmp_path / f"shop={shop}").mkdir()
        part.to_parquet(tmp_path / f"shop={shop}" / "0.parquet")
    data = read_dataset(tmp_path, ReadSettings(truth="shop", missing="drop"))
    assert data.X.tolist() == X[6:].tolist() and set(data.truth) == {"west"}


def test_folders_that_are_no_plain_table_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no Parquet files"):
        read_dataset(tmp_path)
    FRAME.to_parquet(tmp_path / "0.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta table"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.uint8])
def test_a_tensor_gives_features(tmp_path, dtype):
    tensors = (np.arange(24).reshape(4, 2, 3) ** 2 % 97).astype(dtype)
    table = pa.table({"t": pa.FixedShapeTensorArray.from_numpy_ndarray(tensors)})
    parquet.write_table(table, tmp_path / "t.parquet")
    data = read_dataset(tmp_path / "t.parquet")
    np.testing.assert_array_equal(data.X, tensors.reshape(4, 6))
    write_csv(tmp_path / "t.csv", data.cells)
    np.testing.assert_array_equal(pd.read_csv(tmp_path / "t.csv"), data.X)


@pytest.mark.parametrize(
    ("column", "written"),
    [
        (pd.to_timedelta(np.arange(12) ** 2 + 2, "D"), "2 days"),
        (pd.period_range("2001-01", periods=24, freq="M")[::-2], "2002-12"),
        (pd.period_range("2001", periods=24, freq="Y")[::-2], "2024"),
    ],
)
def test_durations_and_periods_are_treated_as_dates(tmp_path, column, written):
    FRAME.assign(when=column).to_parquet(tmp_path / "t.parquet")
    data = read_dataset(tmp_path / "t.parquet")
    assert data.feature_names == ["a", "b"] and "'when' (dates)" in data.notes[-1]
    write_csv(tmp_path / "t.csv", data.cells)
    assert (tmp_path / "t.csv").read_text().splitlines()[1].endswith(written)
    days = read_dataset(tmp_path / "t.parquet", ReadSettings(features=("when",))).X[:, 0]
    is_period = hasattr(column, "start_time")
    expected = column.start_time - pd.Timestamp(0) if is_period else column
    assert days.tolist() == expected.days.tolist()


def test_nested_values_with_far_dates_are_left_out(tmp_path):
    far = pa.array([2_940_000] * 12, pa.date32())
    record = pa.StructArray.from_arrays([far, far.cast(pa.timestamp("ms"))], ["day", "time"])
    nested = {
        "record": pa.StructArray.from_arrays([record], ["inner"]),
        "list": pa.ListArray.from_arrays(range(13), record),
        "map": pa.MapArray.from_arrays(range(13), pa.array(["k"] * 12), far),
    }
    parquet.write_table(pa.table({"a": X[:, 0], **nested}), tmp_path / "t.parquet")
    data = read_dataset(tmp_path / "t.parquet")
    assert data.feature_names == ["a"] and all(repr(name) in data.notes[-1] for name in nested)
    write_csv(tmp_path / "t.csv", data.cells)
    with (tmp_path / "t.csv").open() as file:
        assert all("10019-" in cell for cell in list(csv.reader(file))[1][1:])
