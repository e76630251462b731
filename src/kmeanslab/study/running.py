"""What surrounds every script: its log, its threads, and a last line for the console."""

import logging
import os
import sys
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kmeanslab.errors import InputError
from kmeanslab.process import collect_garbage_rarely

#: Holds the file system's time at the start of the run.
START_VARIABLE = "KMEANSLAB_RUN_STARTED"


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    """Scripts import their task inside this block, so that a fault there is logged too."""
    os.environ["NUMBA_NUM_THREADS"] = str(snakemake.threads)  # Snakemake limits BLAS and OpenMP
    collect_garbage_rarely()
    log, console, start = snakemake.log[0], [os.dup(1), os.dup(2)], time.perf_counter()
    try:
        with Path(log).open("w") as file:
            _redirect([file.fileno()] * 2)
        logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
        logging.getLogger("kmeanslab").setLevel(logging.INFO)
        yield
        ours = [module for name, module in sys.modules.items() if name.startswith("kmeanslab.")]
        check_unchanged([*(str(m.__file__) for m in ours), *snakemake.input.get("files", ())])
        print(f"Took {time.perf_counter() - start:.3f} s on {snakemake.threads} thread(s).")
    except Exception as error:
        with suppress(OSError):
            print(error if isinstance(error, InputError) else traceback.format_exc())
        sys.exit(f"Error: {describe(error)}\n  (log: {log})")
    finally:
        _redirect(console)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def check_unchanged(paths: Iterable[str]) -> None:
    """A result must not be recorded under the fingerprint of a file that has since been edited."""
    start, environment = int(os.environ.get(START_VARIABLE, sys.maxsize)), Path(sys.prefix)
    # Snakemake builds a conda environment after the start, so its files are new but not edited.
    built_in_this_run = environment.stat().st_ctime_ns > start
    for path in paths:
        if built_in_this_run and Path(path).resolve().is_relative_to(environment.resolve()):
            continue
        if _has_changed(Path(path), start):
            raise InputError(f"{path} changed while the workflow was running. Run it again.")


def _has_changed(path: Path, start: int) -> bool:
    facts = path.stat()
    if facts.st_ctime_ns <= start:
        return False
    if facts.st_nlink == 1 or "site-packages" not in path.parts:
        return True
    # uv installs by hard links, so an install into any other environment moves the ctime too.
    # An edit also dates the file, and an upgrade its folder.
    return max(facts.st_mtime_ns, path.parent.stat().st_mtime_ns) > start


def _redirect(descriptors: list[int]) -> None:
    for stream, descriptor in zip((sys.stdout, sys.stderr), descriptors, strict=True):
        with suppress(OSError):  # a full disk
            stream.flush()
        os.dup2(descriptor, stream.fileno())
