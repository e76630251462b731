"""`kmeanslab cluster` on a large CSV file, against the script that it replaces.

Each runs as a process of its own, from start to exit, and writes the labelled rows and the
centres. Kernels are compiled beforehand. Each time is the best of `--repeats`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from kmeanslab.io.write import write_csv

SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans

table = pd.read_csv(sys.argv[1])
features = table.drop(columns="id")
model = KMeans(int(sys.argv[2]), n_init=10, random_state=0).fit(features)
table.assign(cluster=model.labels_).to_csv("script/labels.csv", index=False)
centres = pd.DataFrame(model.cluster_centers_, columns=features.columns)
centres.to_csv("script/centres.csv", index=False)
"""

# name, columns, groups in the data, the spread of their centres (rows spread by 1), K
CASES = [
    ("distinct groups", 8, 8, 5.0, 8),
    ("overlapping groups", 8, 30, 1.5, 20),
    ("no groups", 4, 1, 0.0, 5),
]


def make_table(path, rows, columns, groups, spread):
    rng = np.random.default_rng(0)
    centres = rng.normal(50, spread, (groups, columns))
    X = (centres[rng.integers(groups, size=rows)] + rng.normal(size=(rows, columns))).round(4)
    table = pd.DataFrame(X, columns=[f"x{i}" for i in range(columns)])
    table.insert(0, "id", [f"C{row:07}" for row in range(rows)])
    write_csv(path, table)
    return X


def seconds(arguments, folder):
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def cost(X, out):
    labels = pd.read_csv(out / "labels.csv", usecols=["cluster"])["cluster"]
    centres = pd.read_csv(out / "centres.csv").filter(regex="^x").to_numpy()
    return ((X - centres[labels]) ** 2).sum()


def main(rows=1_000_000, repeats=1):
    print(
        f"| {rows:,} rows | columns | K | kmeanslab | script | speed-up | cost over the script's |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script").mkdir()
        command = ["-m", "kmeanslab.cli", "cluster", "rows.csv", "--out", "ours", "-k"]
        make_table(folder / "rows.csv", 50_000, *CASES[1][1:4])
        seconds([*command, "20"], folder)
        for case, columns, groups, spread, k in CASES:
            X = make_table(folder / "rows.csv", rows, columns, groups, spread)
            ours, theirs = (
                min(seconds([*arguments, str(k)], folder) for _ in range(repeats))
                for arguments in (command, ["-c", SCRIPT, "rows.csv"])
            )
            ratio = cost(X, folder / "ours") / cost(X, folder / "script")
            print(
                f"| {case} | {columns} | {k} | {ours:.1f} s | {theirs:.1f} s "
                f"| {theirs / ours:.1f}× | {ratio:.4f} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=1)
    main(**vars(parser.parse_args()))
