"""A data set on its first principal components."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from kmeanslab import pipeline
from kmeanslab.study.store import Prepared, archive, on_disk
from kmeanslab.study.timing import timed


def reduce(output: Prepared, X: np.ndarray, components: int, standardise: bool) -> None:
    def project() -> None:
        with TemporaryFile(dir=Path(output.rows_file).parent) as scratch:  # it may not fit memory
            rows = pipeline.scale(X, "standard", partial(on_disk, scratch))[0] if standardise else X
            with Path(output.rows_file).open("w+b") as file:
                pipeline.reduce(rows, components, store=partial(on_disk, file))

    _, times = timed(project)
    with archive(output.columns_file) as add:
        add("info", times)
