"""runs.csv for a study of images."""

import json
from math import inf, log10
from pathlib import Path

import numpy as np

from kmeanslab.io.write import write_csv

EXACT = 1e-6  # an error below this is rounding, and has no PSNR or ratio worth showing
LARGEST_ERROR = 3 * 255**2


def score_images(output: str, fits: list[str]) -> None:
    runs = []
    for fit in fits:
        rows = json.loads(str(np.load(fit)["rows"]))
        pca = {row["size"]: row["error"] for row in rows if row["method"] == "pca"}
        for row in rows:
            error = row["error"] if row["error"] > EXACT else 0.0
            compared = row["method"] == "autoencoder" and pca[row["size"]] > EXACT
            runs.append(
                {"image": Path(fit).stem, **row, "error": error}
                | {"psnr": 10 * log10(LARGEST_ERROR / error) if error else inf}
                | {"error_over_pca": error / pca[row["size"]] if compared else None}
            )
    write_csv(output, {key: [run[key] for run in runs] for key in runs[0]})
