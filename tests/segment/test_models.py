"""The saved model, `kmeanslab assign`, a refresh, the output formats, and `Segmenter`."""

import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.base import clone

from kmeanslab import Segmenter
from kmeanslab.study.store import Prepared
from kmeanslab.study.tasks.prepare import prepare

ADDED = ["cluster", "distance", "outlier"]
MIXED = "cluster shop.csv -k 3 --categories --ignore tier -o m"


def labels(folder):
    return pd.read_csv(f"{folder}/labels.csv", dtype={"id": str, "cluster": str})


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


@pytest.mark.parametrize(
    "options",
    [
        "-k 2..5",
        "-k 3 --categories --column-weights spend=3",
        "-k 4 --scale robust --missing mean --pca 1",
        "-k 3 --scale none --soft",
        "--hints tier --method nguyen",
        "--hints tier --features plan,since,age",
        "--hints tier --pca 2 --soft --categories",
    ],
)
def test_assign_repeats_the_labels_whatever_the_columns_order(run, customers, options):
    run(f"cluster shop.csv -o m {options}")
    customers.iloc[:, ::-1].assign(extra=1.5).to_csv("new.csv", index=False)
    printed = run("assign m new.csv -o a")
    pd.testing.assert_frame_equal(labels("a")[ADDED], labels("m")[ADDED])
    assert not summary("a")["drifted"] and "drift" not in printed.stderr


def test_the_distance_is_to_the_centre_in_standard_units(run, customers):
    customers.dropna().to_csv("whole.csv", index=False)
    run("cluster whole.csv -k 3 --scale standard -o m")
    rows, centres = labels("m"), pd.read_csv("m/centres.csv", index_col="cluster")
    own = rows[centres.columns]
    gaps = (own - centres.loc[rows.cluster.astype(int)].to_numpy()) / own.std(ddof=0)
    np.testing.assert_allclose(rows.distance, np.linalg.norm(gaps, axis=1), rtol=1e-5)


def test_gaps_and_unseen_levels_are_placed_and_counted(run, customers):
    run(MIXED)
    new = customers[20:60].reset_index(drop=True)
    new.loc[:2, "plan"], new.loc[3:4, "since"], new.loc[5, "spend"] = "Ultra", None, 1e12
    new.to_csv("new.csv", index=False)
    printed = run("assign m/model.json new.csv -o a")
    assert summary("a")["unseen"] == {"plan": 3} and summary("a")["gaps"] == {"since": 2}
    assert "3 in 'plan'" in printed.stderr and "Unseen" not in printed.stdout
    assert labels("a").cluster[:5].tolist() == labels("m").cluster[20:25].tolist()
    assert labels("a").outlier[5] and not labels("a").outlier[6:].any()


def test_drift_is_told_from_chance(run, customers):
    run(MIXED)
    for seed in range(5):
        customers.sample(30, random_state=seed).to_csv("few.csv", index=False)
        assert "drifted" not in run("assign m few.csv -o a").stderr
    customers.assign(age=customers.age + 8).to_csv("older.csv", index=False)
    assert "drifted in 'age'." in run("assign m older.csv -o a").stderr


def test_a_missing_column_and_a_bad_model_are_named(run, customers):
    run(MIXED)
    customers.drop(columns="age").to_csv("new.csv", index=False)
    assert "lacks the column 'age'" in run("assign m new.csv", fails=True).stderr
    assert "--force" in run("assign m shop.csv -o m", fails=True).stderr
    text = Path("m/model.json").read_text()
    model = json.loads(text)
    for content, message in [
        (text[:200], "damaged"),
        ("[1]", "not a kmeanslab model"),
        (json.dumps(model | {"version": 2}), "later version"),
        (json.dumps(model | {"centres": model["centres"][::-1]}), "damaged"),
        (json.dumps(model | {"names": ["a", "a", "b"]}), "3 different names"),
    ]:
        Path("bad.json").write_text(content)
        assert message in run("assign bad.json shop.csv", fails=True).stderr
    Path("renamed.json").write_text(json.dumps(model | {"names": ["<i>", "b", "c"]}, indent=4))
    run("assign renamed.json shop.csv -o a")
    assert labels("a").cluster.value_counts().index.tolist() == ["<i>", "b", "c"]
    assert "&lt;i&gt;" in Path("a/report.html").read_text()


def test_arrays_are_assigned_too(run):
    X = np.random.default_rng(0).random((200, 12), np.float32)
    np.save("x.npy", X)
    np.save("narrow.npy", X[:, :5])
    run("cluster x.npy -k 3 -o m")
    run("assign m x.npy -o a")
    pd.testing.assert_frame_equal(labels("a"), labels("m"))
    assert "lacks the columns 'x6'" in run("assign m narrow.npy", fails=True).stderr


def test_a_refresh_shows_who_moved_joined_and_left(run, customers):
    customers[:280].to_csv("old.csv", index=False)
    run("cluster old.csv -k 3 -o m")
    new = customers[10:].copy()
    movers, gold = new.index[new.tier == "bronze"][:30], new[new.tier == "gold"]
    new.loc[movers, ["spend", "age"]] = gold[["spend", "age"]][:30].to_numpy()
    new.sample(frac=1, random_state=0).to_csv("new.csv", index=False)
    run("cluster new.csv --id id --hints m/labels.csv -o r")
    changes = pd.read_csv("r/changes.csv", dtype=str).groupby("change").id.agg(set)
    assert changes["left"] == set(customers.id[:10]) and changes["joined"] == set(
        customers.id[280:]
    )
    assert changes["moved"] == set(customers.id[movers])
    assert "How the centres shifted" in Path("r/report.html").read_text()


def test_guided_finds_wrong_labels(run, customers):
    customers = customers.dropna().reset_index(drop=True)
    noisy = customers.assign(tier=customers.tier.mask(customers.index % 10 == 0, "gold"))
    noisy.to_csv("noisy.csv", index=False)
    run("cluster noisy.csv --hints tier -o m")
    assert summary("m")["method"] == "guided" and labels("m").cluster.equals(customers.tier)
    assert labels("m").disagreement.notna().equals(noisy.tier != customers.tier)
    assert {pair["hint"] for pair in summary("m")["hints"]["confused"]} == {"gold"}
    run("cluster noisy.csv --hints tier -k 2 -o m")
    assert summary("m")["method"] == "auto"
    assert "measurement" in run("cluster noisy.csv --hints spend -k 3", fails=True).stderr


@pytest.mark.parametrize("method", ["guided", "auto", "label_means"])
def test_random_hints_earn_no_name(run, customers, method):
    customers.assign(tier=np.random.default_rng(1).permutation(customers.tier)).to_csv("n.csv")
    assert "vanished" in run(f"cluster n.csv --hints tier --method {method} -o m").stdout
    assert labels("m").cluster.str.startswith("new ").all()


def test_each_format_keeps_text_and_numbers_apart(run, customers):
    customers.assign(note="<r>a</r>").to_csv("shop.csv", index=False)
    run(MIXED)
    expected = labels("m")
    run(f"{MIXED} --format parquet")
    typed = pd.read_parquet("m/labels.parquet")
    assert typed.id.equals(customers.id) and typed.age.equals(customers.age)
    assert typed.cluster.equals(expected.cluster) and not Path("m/labels.csv").exists()
    run(f"{MIXED} --format xlsx")
    columns = {c[0].value: c[1:] for c in openpyxl.load_workbook("m/labels.xlsx").active.columns}
    for name in "id", "spend", "plan":
        assert [cell.value for cell in columns[name][9:]] == customers[name][9:].tolist()
    assert {cell.data_type for cell in columns["plan"][9:]} == {"s"}
    assert columns["note"][0].value == "<r>a</r>"
    assert "<b>Max" not in Path("m/report.html").read_text()


def test_a_users_own_summary_is_kept(run, customers):
    run(MIXED)
    Path("m/summary.json").write_text("mine")
    assert "not from this command" in run(MIXED, fails=True).stderr


def test_standard_input_and_output(run, customers):
    run(MIXED)
    for line in MIXED.replace("shop.csv", "-").replace("-o m", "-o -"), "assign m - -o -":
        piped = run(line, input=Path("shop.csv").read_bytes())
        assert piped.stdout == Path("m/labels.csv").read_text() and "rows" in piped.stderr
    piped = run("assign m - -o - --format parquet", input=customers.to_parquet())
    assert pd.read_parquet(io.BytesIO(piped.stdout_bytes)).cluster.equals(labels("m").cluster)


@pytest.mark.filterwarnings("ignore:Missing")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_segmenter_gives_the_commands_result(run, customers, library):
    frame = (
        customers if library == "pandas" else pytest.importorskip("polars").from_pandas(customers)
    )
    run(MIXED)
    segmenter = clone(Segmenter(3, categories=True, ignore="tier")).fit(frame)
    assert segmenter.cluster_names_[segmenter.labels_].tolist() == labels("m").cluster.tolist()
    segmenter.save("saved.json")
    assert Path("saved.json").read_text() == Path("m/model.json").read_text()
    assert Segmenter.load("m").predict(frame).tolist() == segmenter.labels_.tolist()
    assert "Rule of thumb" in segmenter._repr_mimebundle_()["text/html"]
    hinted = Segmenter().fit(frame, frame["tier"])
    assert hinted.assign(frame)["cluster"][8:].tolist() == customers.tier[8:].tolist()


def test_a_study_prepares_the_rows_that_the_command_clusters(run, customers):
    run(f"{MIXED} --column-weights age=2")
    reading = {
        "categories": True,
        "ignore": ["tier"],
        "missing": "auto",
        "column_weights": ["age=2"],
    }
    loader = "kmeanslab.study.tasks.load_file:users_file"
    prepare(
        Prepared("rows.npy", "columns.npz"),
        [],
        ["shop.csv"],
        loader,
        {"reading": reading},
        "auto",
        None,
        [],
    )
    rows = pd.DataFrame(np.load("rows.npy"))
    cost = ((rows - rows.groupby(labels("m").cluster).transform("mean")) ** 2).sum().sum()
    assert cost == pytest.approx(summary("m")["cost"])
