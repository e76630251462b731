"""The mark by which a command knows an earlier result to be from the same input."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def origin_mark(folder: Path, inputs: Iterable[Path], *parts: str | None) -> str:
    """A digest of where the inputs lie, as seen from the output's folder, and which parts are read.

    It outlasts an edit to an input and a move of the whole project, and shows no path.
    """
    places = []
    for path in inputs:
        place = os.path.realpath(path)
        with suppress(ValueError):  # Windows has no way from one drive to another
            place = os.path.relpath(place, os.path.realpath(folder))
        places.append(Path(place).as_posix())
    return f"kmeanslab input {hashlib.sha256(ascii([places, parts]).encode()).hexdigest()[:16]}"
