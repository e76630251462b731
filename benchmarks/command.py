"""`kmeanslab cluster` and `assign` on a large CSV file, against scripts with pandas.

Each runs as a process of its own, from start to exit, and writes the labelled rows and the
centres. Kernels are compiled beforehand.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from kmeanslab.io.write import write_csv

from .shapes import blobs
from .timing import best_time, chosen, cost, duration, header, row

ROWS = 1_000_000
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

COPY = "import pandas as pd; pd.read_csv('rows.csv').to_csv('script/labels.csv', index=False)"
ASSIGN = ["-m", "kmeanslab.cli", "assign", "ours", "rows.csv", "--out", "assigned"]

# columns, groups in the data, the spread of their centres (rows spread by 1), K
CASES = {
    "distinct-groups": (8, 8, 5.0, 8),
    "overlapping-groups": (8, 30, 1.5, 20),
    "no-groups": (4, 1, 0.0, 5),
}
COMMAND = ["-m", "kmeanslab.cli", "cluster", "rows.csv", "--out", "ours", "-k"]


def make_table(path, rows, columns, groups, spread):
    X = (50 + blobs(rows, columns, groups, spread, np.float64)).round(4)
    ids = [f"C{number:07}" for number in range(rows)]
    write_csv(path, {"id": ids} | {f"x{i}": column for i, column in enumerate(X.T)})
    return X


def run(folder, *arguments):
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)


def main():
    title = f"`kmeanslab cluster` on a CSV file of {ROWS:,} rows"
    header(title, "data", "columns", "K", "kmeanslab", "script", "speed-up", "cost / script's")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script").mkdir()
        make_table(folder / "rows.csv", 50_000, *CASES["overlapping-groups"][:3])
        run(folder, *COMMAND, "20")
        assigned = []
        for case in chosen(CASES):
            columns, groups, spread, k = CASES[case]
            X = make_table(folder / "rows.csv", ROWS, columns, groups, spread)
            ours, theirs = (
                best_time(partial(run, folder, *arguments, str(k)), budget=3)[0]
                for arguments in (COMMAND, ["-c", SCRIPT, "rows.csv"])
            )
            our_cost, their_cost = (
                cost(X, pd.read_csv(folder / out / "centres.csv").filter(regex="^x").to_numpy())
                for out in ("ours", "script")
            )
            times = duration(ours), duration(theirs), f"{theirs / ours:.1f}×"
            row(case, columns, k, *times, f"{our_cost / their_cost:.4f}")
            ours, theirs = (
                best_time(partial(run, folder, *arguments), budget=3)[0]
                for arguments in (ASSIGN, ["-c", COPY])
            )
            assigned.append((case, duration(ours), duration(theirs), f"{theirs / ours:.1f}×"))
    title = f"`kmeanslab assign` on {ROWS:,} rows, against pandas reading and writing them"
    header(title, "data", "kmeanslab", "pandas", "speed-up")
    for cells in assigned:
        row(*cells)
