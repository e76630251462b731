"""Running a job: its threads, its log, and an output that appears whole or not at all.

Only the standard library is imported here, since a job may be handed on at once (see `server`).
"""

import json
import logging
import os
import shutil
import socket
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from kmeanslab.errors import InputError
from kmeanslab.process import spare_collections

SERVER_VARIABLE = "KMEANSLAB_SERVER"
_THREAD_VARIABLES = ("NUMBA", "OMP", "OPENBLAS", "MKL")


def run(snakemake: Any) -> None:
    """Do what a rule's `params.call` says, here or in the server that has our kernels loaded."""
    call = snakemake.params.call | {
        "output": snakemake.output[0],
        "inputs": {name: str(path) for name, path in snakemake.input.items()},
        "log": snakemake.log[0],
        "threads": snakemake.threads,
    }
    if call["served"] and call["threads"] == 1 and (address := os.environ.get(SERVER_VARIABLE)):
        with socket.socket(socket.AF_UNIX) as server:
            if server.connect_ex(address) == 0:
                server.sendall(json.dumps(call).encode() + b"\n")
                reply = server.makefile().read() or '"The job was killed, perhaps for memory."'
                sys.exit(json.loads(reply))
    execute(call)


def execute(call: dict[str, Any]) -> None:
    with logged(call["log"], call["threads"]), superseding(Path(call["output"])) as output:
        module, _, function = call["task"].rpartition(".")
        inputs = {name: Path(path) for name, path in call["inputs"].items()}
        task = getattr(import_module(module), function)
        # A module that is loaded by now may be edited freely: it can't cost a long job its result.
        loaded = _our_files()
        _check_unchanged(dict.fromkeys(loaded, call["library_changed"]))
        task(output, **inputs, **call["settings"])
        late = dict.fromkeys(_our_files() - loaded, call["library_changed"])
        _check_unchanged(late | call["watched"])
    _remove_other_versions(Path(call["log"]))


def limit_threads(count: int) -> None:
    """It takes effect on libraries that are imported afterwards."""
    os.environ.update({f"{library}_NUM_THREADS": str(count) for library in _THREAD_VARIABLES})


@contextmanager
def logged(log: str | Path, threads: int = 1) -> Iterator[None]:
    """Send all output and any traceback to `log`. A failure exits with a line for the console."""
    limit_threads(threads)
    spare_collections()
    console, start = [os.dup(1), os.dup(2)], time.perf_counter()
    try:
        with Path(log).open("w") as file:
            _redirect([file.fileno()] * 2)
        logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
        logging.getLogger("kmeanslab").setLevel(logging.INFO)
        yield
        print(f"Took {time.perf_counter() - start:.3f} s on {threads} thread(s).", flush=True)
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        sys.exit(f"Error: {kind}{error}\n  (log: {log})")
    finally:
        _redirect(console)


def _redirect(descriptors: list[int]) -> None:
    for stream, number, descriptor in zip(
        (sys.stdout, sys.stderr), (1, 2), descriptors, strict=True
    ):
        with suppress(OSError):  # a full disk
            stream.flush()
        os.dup2(descriptor, number)


@contextmanager
def superseding(path: Path) -> Iterator[Path]:
    """Yield a name for a file or folder, which then becomes `path`, named STEM.KEY[.SUFFIX].

    The versions with other keys go, and so does what a killed job left behind.
    """
    stem, _, rest = path.name.partition(".")
    partial = path.with_name(f"{stem}.partial{os.urandom(4).hex()}.{rest}")
    try:
        yield partial
        _remove(path)
        partial.replace(path)
    finally:
        _remove(partial)
    _remove_other_versions(path)


def _remove_other_versions(path: Path) -> None:
    for other in path.parent.glob(f"{path.name.partition('.')[0]}.*"):
        if other != path:
            _remove(other)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def last_change(path: str | Path) -> int:
    return Path(path).stat().st_ctime_ns


def _our_files() -> set[str]:
    ours = [module for name, module in sys.modules.items() if name.startswith("kmeanslab.")]
    return {module.__file__ for module in ours if module.__file__}


def _check_unchanged(watched: dict[str, int]) -> None:
    """A result must not be filed under the key of a file that has since been edited."""
    for path, planned in watched.items():
        if last_change(path) > planned:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")
