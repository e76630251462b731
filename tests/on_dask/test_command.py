"""`cluster` and `assign` with `--scheduler`, against the same commands without it."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from clusters import blobs, eventually, keys_held
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from kmeanslab.cli import main
from kmeanslab.io.settings import ReadSettings
from kmeanslab.segment import distributed

pytestmark = pytest.mark.usefixtures("small_samples")


def save(table, folder, parts=4):
    folder.mkdir(exist_ok=True)
    for number, rows in enumerate(np.array_split(np.arange(len(table)), parts)):
        table.iloc[rows].to_parquet(folder / f"part.{number}.parquet", index=False)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(distributed, "SAMPLE_ROWS", 1000)
    X, groups = blobs(4000, 3, k=3, seed=4, spread=8)
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    table = table.assign(name=[f"n{i}" for i in range(4000)], kind=np.array([*"xyz"])[groups])
    save(table, tmp_path / "data")
    return table


def local(line, code=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


@pytest.fixture
def remote(shared_client):
    return lambda line, code=0: local(f"{line} --scheduler {shared_client.scheduler.address}", code)


def labels(folder):
    return pd.read_parquet(f"{folder}/labels.parquet")


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


@pytest.mark.parametrize(
    "options",
    [
        "-k 2..5",
        "-k 3 --metric cosine --weights w",
        "--hints kind --method lloyd --pca 2",
    ],
)
def test_cluster_gives_the_local_result(table, remote, shared_client, tmp_path, options):
    weights = np.arange(4000) % 3 * (np.arange(4000) >= 1000)  # a whole part weighs nothing
    table.loc[::50, "kind"] = "x"
    save(table.assign(w=weights) if "--weights" in options else table, tmp_path / "data")
    local(f"cluster data {options} --scale none --format parquet --out here")
    output = remote(f"cluster data {options} --scale none --out there")
    assert "Clustered 4,000 rows" in output
    assert len(list(tmp_path.glob("there/labels.parquet/part-*.parquet"))) == 4
    assert_frame_equal(
        labels("there").drop(columns="outlier"), labels("here").drop(columns="outlier")
    )
    assert summary("there")["cost"] == pytest.approx(summary("here")["cost"])
    assert [s["rows"] for s in summary("there")["segments"]] == [
        s["rows"] for s in summary("here")["segments"]
    ]
    assert "4,000 rows in 3 segments" in (tmp_path / "there/report.html").read_text()
    assert eventually(lambda: not keys_held(shared_client))


def test_the_defaults_fill_gaps_and_set_far_rows_aside(table, remote, tmp_path):
    table["c"] = np.exp(table.c / 3)
    table.loc[5:3999:100, "a"] = np.nan
    table.loc[1000:1999, ["a", "b", "c"]] = np.nan  # a whole part is empty
    table.loc[3333, "b"] = 1e12
    save(table, tmp_path / "data")
    remote("cluster data -k 3 --out there")
    found, told = labels("there"), summary("there")
    assert (told["k"], told["rows"], told["rows_left_out"]) == (3, 3000, 1000)
    assert told["gaps"] == {"a": 30} and told["outliers"] == found.outlier.sum()
    assert found.cluster.isna().tolist() == table.b.isna().tolist() and found.outlier[3333]
    assert (pd.crosstab(found.cluster, found.kind).max(axis=1).sum()) > 2950
    means = found.drop(3333).groupby("cluster").c.mean()
    assert_allclose(pd.read_csv("there/centres.csv").c, means, rtol=1e-3)


def test_a_segment_that_the_sample_misses_is_found_and_reported(table, remote, tmp_path):
    drawn = distributed.open_source(tmp_path / "data", ReadSettings()).sample.places - 1
    missed = np.setdiff1d(np.arange(4000), drawn)[:3]
    table.loc[missed, "a"] += 1e4
    save(table, tmp_path / "data")
    remote("cluster data -k 4 --scale none --out there")
    assert np.flatnonzero(labels("there").cluster == "3").tolist() == missed.tolist()
    assert pd.read_csv("there/centres.csv").a[3] == pytest.approx(table.a[missed].mean())
    assert summary("there")["segments"][3]["rows"] == 3


def test_assign_gives_the_local_labels(table, remote, tmp_path):
    local("cluster data -k 3 --categories --out model")
    table.loc[::40, "kind"], table["a"] = "new", table.a + 3
    table.assign(year=np.arange(4000) // 2000).to_parquet("new", partition_cols=["year"])
    local("assign model new --format parquet --out here")
    assert "Assigned 4,000 rows" in remote("assign model new --out there")
    assert_frame_equal(labels("there"), labels("here"))
    for key in "rows", "outliers", "segments", "unseen", "drifted":
        assert summary("there")[key] == summary("here")[key]


def test_a_rerun_replaces_its_parts_and_a_failure_leaves_them(table, remote, tmp_path):
    local("cluster data -k 3 --out model")
    remote("assign model data --out there")
    table.loc[2222, "b"] = np.nan
    save(table, tmp_path / "gaps", parts=2)
    output = remote("assign model gaps --missing error --out there", code=1)
    assert "row 2223, column 'b' has no value" in output
    assert len(list(tmp_path.glob("there/**/*.parquet"))) == 5 and len(labels("there")) == 4000
    remote("assign model gaps --out there")
    assert len(list(tmp_path.glob("there/labels.parquet/*"))) == 2
    assert "is an input" in remote("assign model there/labels.parquet --out there", code=1)
    (tmp_path / "there/labels.parquet/mine.txt").touch()
    assert "is a folder" in remote("assign model data --out there --force", code=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("data.csv", "Parquet folder or file"),
        ("absent.parquet", "does not exist"),
        ("cut.parquet", "not a whole Parquet"),
        ("data --soft", "--soft can't be combined with --scheduler"),
        ("data --max-size 50%", "--max-size can't be combined"),
        ("data --hints kind", "auto, label_means, lloyd"),
        ("data --truth data.csv", "must name a column"),
        ("data --text name", "can't take --text"),
        ("data --out -", "must be a folder"),
    ],
)
def test_what_the_workers_cannot_do_is_refused(table, remote, tmp_path, line, message):
    table.to_csv("data.csv")
    (tmp_path / "cut.parquet").write_bytes(b"PAR1 and no more")
    assert message in remote(f"cluster {line}", code=1)


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer(table, tmp_path, listens):
    with socket.socket() as own, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        own.bind(("127.0.0.1", 0))
        if listens:
            own.listen()
        address = f"127.0.0.1:{own.getsockname()[1]}"
        output = local(f"cluster data --scheduler {address}", code=1)
    assert f"No Dask scheduler answers at {address}" in output
    assert not (tmp_path / "data-clusters").exists()


def test_a_missing_extra_is_named(table):
    code = "import sys; sys.modules['dask'] = None; from kmeanslab.cli import main; main()"
    with socket.create_server(("127.0.0.1", 0)) as own:
        line = f"cluster data --scheduler 127.0.0.1:{own.getsockname()[1]}".split()
        done = subprocess.run([sys.executable, "-c", code, *line], capture_output=True, text=True)
    assert done.stderr.endswith("In a clone: pip install '.[dask]'\n")
    assert "Traceback" not in done.stderr
