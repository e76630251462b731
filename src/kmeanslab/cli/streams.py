"""`-` for a file, which is standard input, and for the output folder, which is standard output."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kmeanslab.errors import InputError

DASH = Path("-")
_SUFFIXES = {b"PAR1": ".parquet", b"PK\x03\x04": ".xlsx", b"\x93NUM": ".npy"}


@contextmanager
def as_files(paths: tuple[Path, ...]) -> Iterator[tuple[Path, ...]]:
    """The paths, with a copy of standard input for `-`. Its first bytes tell its format."""
    if DASH not in paths:
        yield paths
        return
    if sys.stdin is None:
        raise InputError("Standard input is closed.")
    with tempfile.TemporaryDirectory() as folder:
        start = sys.stdin.buffer.read(4)
        copy = Path(folder, "stdin" + _SUFFIXES.get(start, ".csv"))
        with copy.open("wb") as file:
            file.write(start)
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield tuple(copy if path == DASH else path for path in paths)


@contextmanager
def to_standard_output(name: str) -> Iterator[Path]:
    """Yield a name to write to. The file is sent on once it is whole."""
    with tempfile.TemporaryDirectory() as folder:
        yield (path := Path(folder, name))
        if sys.stdout is not None:
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.flush()
