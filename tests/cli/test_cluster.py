import csv
import os
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score

from kmeanslab import KMeans
from kmeanslab.io import memory
from kmeanslab.segment import analysis

TIERS = np.array(["gold", "silver", "bronze"])


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def column(name, path="out/labels.csv"):
    header, *rows = rows_of(path)
    return [row[header.index(name)] for row in rows]


@pytest.fixture
def shop(kmeanslab):
    """Three far groups in shop.csv. The first three rows' hints are wrong, and two are missing."""
    X, groups = make_blobs(90, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    hints = TIERS[np.r_[(groups[:3] + 1) % 3, groups[3:]]].astype(object)
    hints[3:5] = None
    ids = [f"{i:03}" for i in range(89)] + ["9007199254740993"]
    frame = pd.DataFrame({"id": ids, "a": X[:, 0], "b": 1000 * X[:, 1], "tier": hints})
    frame.to_csv("shop.csv", index=False)
    return frame.assign(truth=TIERS[groups])


def test_iris_reaches_the_best_known_cost(kmeanslab):
    iris = load_iris(as_frame=True).frame
    iris.to_csv("iris.csv")
    printed = kmeanslab(
        "cluster", "iris.csv", "-k", 3, "--truth", "target", "--scale", "none", "-o", "out"
    )
    labels = pd.read_csv("out/labels.csv")["cluster"]
    centres = pd.read_csv("out/centres.csv", index_col="cluster")
    cost = ((iris.iloc[:, :4].to_numpy() - centres.loc[labels].to_numpy()) ** 2).sum()
    assert cost == pytest.approx(78.8514, abs=1e-4) and "cost 78.8514" in printed
    assert f"index {adjusted_rand_score(iris['target'], labels):.4f}" in printed
    assert [row[:-3] for row in rows_of("out/labels.csv")] == rows_of("iris.csv")


@pytest.mark.parametrize("more", [[], ["--pca", 2], ["--soft"], ["--method", "nguyen"]])
def test_hints_name_the_clusters_and_the_wrong_ones_are_marked(kmeanslab, shop, more):
    kmeanslab(
        "cluster",
        "shop.csv",
        "--hints",
        "tier",
        "--scale",
        "standard",
        "-o",
        "out",
        "--method",
        "auto",
        *more,
    )
    assert column("cluster") == shop["truth"].tolist() and column("id") == shop["id"].tolist()
    assert [bool(cell) for cell in column("disagreement")] == [True] * 3 + [False] * 87
    if more[:1] in ([], ["--pca"]):  # the others' centres are not plain means
        centres = pd.read_csv("out/centres.csv", index_col="cluster")
        np.testing.assert_allclose(centres, shop.groupby("truth")[["a", "b"]].mean(), atol=1e-9)
    if "--soft" in more:
        shares = pd.read_csv("out/labels.csv").filter(like="membership_")
        np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-8)
        assert shares.idxmax(axis=1).tolist() == ("membership_" + shop["truth"]).tolist()


@pytest.mark.parametrize(("k", "new"), [(2, set()), (4, {"new 1"})])
def test_more_or_fewer_clusters_than_classes(kmeanslab, shop, k, new):
    printed = kmeanslab("cluster", "shop.csv", "--hints", "tier", "-k", k, "-o", "out")
    names = set(column("cluster"))
    assert len(names) == k and names - set(TIERS) == new
    assert ("No cluster answers to" in printed) == (k == 2)


def test_a_range_finds_k_and_an_unscaled_column_is_pointed_out(kmeanslab, shop):
    assert "K = 3 was chosen" in kmeanslab("cluster", "shop.csv", "-k", "1..6", "--scale", "minmax")
    assert adjusted_rand_score(column("cluster", "shop-clusters/labels.csv"), shop["truth"]) == 1
    assert "'b' alone makes up 100.0%" in kmeanslab(
        "cluster", "shop.csv", "-k", 3, "--scale", "none"
    )


def test_rows_left_out_keep_their_places(kmeanslab):
    Path("t.csv").write_text("n,v,cluster\na,0,x\nb,,x\nc,9,x\nd,0.5,x\nTotal,9.5,\n")
    printed = kmeanslab("cluster", "t.csv", "-k", 2, "--missing", "drop", "-o", "out")
    assert column("cluster") == ["0", "", "1", "0", ""] and column("cluster_before")[0] == "x"
    assert "line 3" in printed and "line 6" in printed and "cluster_before" in printed


def test_fewer_distinct_rows_than_k(kmeanslab):
    Path("t.csv").write_text("v,w\n" + "0,1\n" * 3 + "5,1\n" * 3)
    printed = kmeanslab("cluster", "t.csv", "-k", 3, "--soft", "-o", "out")
    assert "Only 2 of the 3 clusters" in printed
    assert column("cluster") == list("000111") and len(rows_of("out/centres.csv")) == 3


def test_users_text_stays_text(kmeanslab):
    names = ["<b>bold", "=1+1", "$x_1", "a b; c"]
    frame = pd.DataFrame(np.arange(32).reshape(8, 4) ** 2 / 7, columns=names)
    frame.assign(**{"<i>h": ["<script>", "@SUM(A1)"] * 4}).to_csv("<u>.csv", index=False)
    arguments = ["cluster", "<u>.csv", "--hints", "<i>h", "--ignore", "a b; c"]
    kmeanslab(*arguments, "-o", "out")
    page = Path("out/report.html").read_text()
    assert not any(tag in page for tag in ("<b>bold", "<script>", "<i>h", "<u>"))
    assert shlex.split(unescape(page.split("<pre>")[1].split("</pre>")[0]))[1:] == arguments
    assert rows_of("out/labels.csv")[0][:4] == ["<b>bold", "'=1+1", "$x_1", "a b; c"]
    assert column("cluster", "out/centres.csv") == ["<script>", "'@SUM(A1)"]


def test_no_file_is_lost(kmeanslab, shop):
    Path("out").mkdir()
    for name in ("notes.txt", "labels.csv"):
        Path("out", name).write_text("mine")
    arguments = ["cluster", "shop.csv", "-k", 3, "-o", "out"]
    assert "--force" in kmeanslab(*arguments, fails=True)
    assert Path("out/labels.csv").read_text() == "mine"
    kmeanslab(*arguments, "--force")
    kmeanslab(*arguments)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert "is an input" in kmeanslab(
        "cluster", "out/labels.csv", "-o", "out", "--force", fails=True
    )
    assert "too few rows" in kmeanslab("cluster", "shop.csv", "-k", 91, "-o", "out", fails=True)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert len(before) == 6 and before[Path("out/notes.txt")] == b"mine"


def test_one_result_does_not_replace_another_inputs(kmeanslab, shop, monkeypatch):
    for year in ("2023", "2024"):
        Path("project", year).mkdir(parents=True)
        shop.to_csv(f"project/{year}/a.csv", index=False)
    monkeypatch.chdir("project")
    kmeanslab("cluster", "2023/a.csv", "-k", 2)
    first = Path("a-clusters/labels.csv").read_bytes()
    assert "--force" in kmeanslab("cluster", "2024/a.csv", "-k", 3, fails=True)
    assert Path("a-clusters/labels.csv").read_bytes() == first

    monkeypatch.chdir("..")
    monkeypatch.chdir(Path("project").rename("moved"))
    shop[:50].to_csv("2023/a.csv", index=False)
    kmeanslab("cluster", Path("2023/a.csv").absolute(), "-k", 3)
    kmeanslab("cluster", "2024/a.csv", "-k", 3, "--force")
    kmeanslab("cluster", "2023/a.csv", "-k", 3, "--out", "a-clusters")


def test_each_sheet_is_an_input_of_its_own(kmeanslab, shop):
    with pd.ExcelWriter("book.xlsx") as book:
        for year in ("2023", "2024"):
            shop.to_excel(book, sheet_name=year)
    kmeanslab("cluster", "book.xlsx", "-k", 2, "--sheet", "2023")
    assert "--force" in kmeanslab("cluster", "book.xlsx", "-k", 2, "--sheet", "2024", fails=True)


def test_a_parquet_folder(kmeanslab, shop):
    shop.to_parquet("shop.parquet", partition_cols=["truth"])
    kmeanslab("cluster", "shop.parquet/", "-k", 3, "--scale", "standard")
    labels = pd.read_csv("shop-clusters/labels.csv")
    assert len(labels) == 90 and adjusted_rand_score(labels["cluster"], labels["truth"]) == 1


def test_a_measurement_called_source_makes_no_edge_list(kmeanslab):
    Path("t.csv").write_text("source,load\n1.5,2\n9,7.5\n")
    assert "on 'source', 'load'" in kmeanslab("cluster", "t.csv", "-k", 2)


def test_snapshots_of_one_name_stay_apart(kmeanslab):
    for year in ("2023", "2024"):
        Path(year).mkdir()
        nx.write_edgelist(nx.ring_of_cliques(3, 6), f"{year}/g.edges")
    kmeanslab("cluster", "2023/g.edges", "2024/g.edges", "-k", 3, "-o", "out")
    assert column("snapshot") == ["2023/g.edges"] * 18 + ["2024/g.edges"] * 18


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_closed_stream_is_no_error(shop, closing):
    command = f"{shlex.quote(sys.executable)} -m kmeanslab.cli cluster shop.csv -k 3 {closing}"
    run = subprocess.run(command, shell=True, capture_output=True)
    assert run.returncode == 0 and b"Traceback" not in run.stderr
    assert Path("shop-clusters/labels.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.csv", "does not exist"),
        ("shop.csv -k 5..2", "start at 1 or more and rise"),
        ("shop.csv -k 0", "start at 1 or more and rise"),
        ("shop.csv --hints teir", "--hints names the column 'teir'.*Did you mean 'tier'"),
        ("shop.csv --hints id", "Are they ids"),
        ("shop.csv --pca 3", "at most 2"),
        ("shop.csv --sheet a", "--sheet does not apply"),
        ("shop.csv --beta 2", "needs --soft"),
        ("shop.csv shop.csv", "Give one file"),
        ("shop.csv -o shop.csv/x", "Cannot write"),
    ],
)
def test_mistakes_get_a_message(kmeanslab, shop, arguments, message):
    assert re.search(message, kmeanslab("cluster", *arguments.split(), fails=True))
    assert os.listdir() == ["shop.csv"]  # noqa: PTH208


def test_a_job_too_large_is_refused(kmeanslab, monkeypatch):
    np.save("x.npy", np.zeros((5000, 2)))
    monkeypatch.setattr(memory, "available_memory", lambda: 10**6)
    assert "1 MB is free" in kmeanslab("cluster", "x.npy", "-k", 2, fails=True)


def test_arrays_give_one_result_in_memory_and_on_disk(kmeanslab, shop, monkeypatch):
    X = shop[["a", "b"]].to_numpy()
    np.save("x.npy", np.asfortranarray(X).astype(">f8"))
    np.savez("x.npz", X=X, y=shop["tier"].fillna("").to_numpy(str))
    shop["tier"].to_csv("y.csv", index=False)
    kmeanslab(
        "cluster", "x.npz", "--hints", "y", "--method", "auto", "--scale", "robust", "-o", "first"
    )
    monkeypatch.setattr(analysis, "available_memory", lambda: 0)
    kmeanslab(
        "cluster", "x.npy", "--hints", "y.csv", "--method", "auto", "--scale", "robust", "-o", "out"
    )
    assert column("cluster") == shop["truth"].tolist() and column("row") == list(
        map(str, range(90))
    )
    assert rows_of("out/centres.csv") == rows_of("first/centres.csv")


def test_hints_in_a_file_of_their_own_go_by_id(kmeanslab, shop):
    shop[["truth", "id"]][10:].sample(frac=1, random_state=0).to_csv("old.csv", index=False)
    printed = kmeanslab(
        "cluster", "shop.csv", "--hints", "old.csv", "--scale", "standard", "-o", "out"
    )
    assert column("cluster") == shop["truth"].tolist() and not any(column("disagreement"))
    assert "by 'id'. Rows with none: 10." in printed


def test_graphs_and_their_snapshots(kmeanslab):
    graph = nx.ring_of_cliques(3, 6)
    nx.write_edgelist(graph, "a.txt", data=False)
    graph.add_edge(2, 18)
    nx.to_pandas_edgelist(graph).to_csv("b.csv", index=False)
    assert "--graph" in kmeanslab("cluster", "b.csv", "-k", 3, fails=True)
    kmeanslab("cluster", "a.txt", "b.csv", "--graph", "-k", 3, "-o", "out")
    assert column("snapshot") == ["a.txt"] * 18 + ["b.csv"] * 19
    assert adjusted_rand_score(column("cluster"), [int(n) % 18 // 6 for n in column("node")]) == 1


def test_an_images_hidden_pixels_are_not_clustered(kmeanslab):
    pixels = [[[9, 0, 0, 255], [0, 255, 0, 0]], [[200, 0, 0, 255], [11, 0, 0, 255]]]
    Image.fromarray(np.uint8(pixels)).save("p.png")
    kmeanslab("cluster", "p.png", "-k", 2, "-o", "out")
    assert column("cluster") == ["0", "", "1", "0"]
    assert column("red", "out/centres.csv") == ["10", "200"]


def test_help_loads_no_numeric_library():
    code = (
        "import sys; from kmeanslab.cli import main\n"
        "for name in [], ['cluster'], ['assign'], ['quantize']:\n"
        "    main([*name, '-h'], standalone_mode=False)\n"
        "assert not {'numpy', 'numba', 'pyarrow', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def save_blobs(path, rows, columns, k):
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 1, (k, columns)).astype(np.float32)
    groups = rng.integers(k, size=rows)
    with path.open("wb") as file:
        shape = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
        np.lib.format.write_array_header_1_0(file, shape)
        for part in np.array_split(groups, rows // 50_000):
            file.write(centres[part] + rng.random((len(part), columns), np.float32))
    return groups


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits allocations this way")
def test_four_gigabytes_under_a_cap_of_one_and_a_half(tmp_path):
    import resource

    groups = save_blobs(tmp_path / "x.npy", 8_000_000, 128, 8)
    try:
        subprocess.run(
            [sys.executable, "-m", "kmeanslab.cli", "cluster", "x.npy", "-k", "8", "-o", "out"],
            cwd=tmp_path,
            env=os.environ | {"OMP_NUM_THREADS": "2"},  # each thread's stack and buffers count
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2),
            check=True,
        )
        in_memory = KMeans(8, random_state=0).fit(np.load(tmp_path / "x.npy"))
    finally:
        (tmp_path / "x.npy").unlink()
    labels = pd.read_csv(tmp_path / "out/labels.csv")["cluster"].to_numpy()
    assert len(np.unique(labels * 8 + groups)) == len(np.unique(labels)) == 8
    by_size = np.argsort(-np.bincount(in_memory.labels_), kind="stable")
    np.testing.assert_array_equal(by_size[labels], in_memory.labels_)
    centres = pd.read_csv(tmp_path / "out/centres.csv", index_col="cluster")
    np.testing.assert_allclose(centres, in_memory.cluster_centers_[by_size], rtol=1e-6)
