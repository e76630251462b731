"""What the Snakefile does once, before any job."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kmeanslab.errors import InputError
from kmeanslab.study.fingerprints import PACKAGE
from kmeanslab.study.running import START_VARIABLE

STATE = Path(".snakemake", "kmeanslab")
_LOCK = FileLock(STATE / "lock", timeout=0, thread_local=False)


@contextmanager
def stopping_on_bad_input() -> Iterator[None]:
    """End with the message alone. Snakemake would wrap any exception in a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


def records_marker() -> str:
    """A file as old as Snakemake's records, for the first rule of each chain to take as an input.

    Without its records Snakemake misses every change of params. When they are lost this file is
    made anew, and so everything after it is made anew too.
    """
    STATE.mkdir(parents=True, exist_ok=True)
    if not (marker := STATE / "records").exists():
        marker.touch()
    return marker.as_posix()


def set_up_environment() -> None:
    """What the jobs inherit."""
    if START_VARIABLE not in os.environ:  # a job on a cluster reads the Snakefile again
        (STATE / "started").write_text(time.ctime())
        os.environ[START_VARIABLE] = str((STATE / "started").stat().st_ctime_ns)
    if PACKAGE.parent.name == "src":
        # Conda's Python finds an installed package through Snakemake, but not a checkout.
        paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    if any(sign in sys.prefix for sign in " '\"()&;$"):
        # Snakemake hands Python's path to the shell unquoted.
        if not (link := STATE / "python").exists() or not link.samefile(sys.prefix):
            link.unlink(missing_ok=True)
            link.symlink_to(sys.prefix)
        sys.executable = str(link / Path(sys.executable).relative_to(sys.prefix))


def claim_folder(*folders: Path) -> None:
    """Lock the project, and remove the half-written files of a killed run from `folders`.

    Unlike Snakemake's lock, this one ends with its process, so a killed run leaves none.
    """
    try:
        _LOCK.acquire()
    except Timeout:
        raise InputError("The workflow is already running in this folder.") from None
    for folder in folders:
        for path in folder.rglob(".partial-*"):
            path.unlink()
