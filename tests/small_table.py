"""One small table, which the tests of the readers save in many ways."""

import csv
import io

import numpy as np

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


def assert_clean(data):
    np.testing.assert_array_equal(data.X, X)
    assert data.feature_names == ["größe", "spend"]
    assert data.ids.tolist() == [row[0] for row in ROWS]
    assert data.hints["tier"].tolist() == [row[3] or None for row in ROWS]


def german(number):
    return f"{number:,}".translate(str.maketrans(".,", ",."))
