"""A data set on its first principal components."""

import json
from pathlib import Path

import numpy as np

from kmeanslab.arrays import row_chunks
from kmeanslab.errors import InputError
from kmeanslab.reduce.pca import Axes, fit_pca
from kmeanslab.reduce.scaling import fit_scaling
from kmeanslab.study.store import Prepared, save_blocks
from kmeanslab.study.timing import timed


def project(output: Path, data: Path, components: int, standardise: bool) -> None:
    X = Prepared(data).rows
    if components > min(X.shape):
        raise InputError(
            f"reduction: {data.parent.name} has {len(X)} rows and {X.shape[1]} columns, "
            f"so it accepts pca-1 to pca-{min(X.shape)}, not pca-{components}."
        )
    output.mkdir()
    scratch = output / "standardised.npy"

    def reduce() -> Axes:
        rows = standardised(X, scratch) if standardise else X
        axes = fit_pca(rows, components)
        save_blocks(output / "rows.npy", len(X), (axes.project(rows[b]) for b in row_chunks(rows)))
        return axes

    _, seconds = timed(reduce)
    scratch.unlink(missing_ok=True)
    (output / "info.json").write_text(json.dumps({"seconds": seconds}))


def standardised(X: np.ndarray, scratch: Path) -> np.ndarray:
    """On disk, since it may be larger than memory."""
    scaling = fit_scaling(X, "standard")
    scratch.unlink(missing_ok=True)
    save_blocks(scratch, len(X), (scaling.apply(X[block]) for block in row_chunks(X)))
    return np.load(scratch, mmap_mode="r")
