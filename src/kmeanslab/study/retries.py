"""Why a job may need doing again although its fingerprint is the same.

Some of its cells failed, or a file changed that a user's code turned out to load.
"""

import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from kmeanslab.errors import InputError
from kmeanslab.study.contents import content_hash
from kmeanslab.study.fingerprints import digest, parse
from kmeanslab.study.store import from_json

_ATTEMPTS = Path(".snakemake", "kmeanslab", "attempts")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_shared_libraries: list[str] = []


@cache
def attempt(output: str) -> str:
    """A param for the rule that makes the file `output`. It changes when that file won't do."""
    note = _ATTEMPTS / digest(output)
    with suppress(OSError, KeyError, BadZipFile, EOFError, ValueError), np.load(output) as stored:
        outcome = from_json(stored["outcome"])
        if outcome["failed"] or any(_state(path) != was for path, was in outcome["files"].items()):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(str(time.time_ns()))
    return note.read_text() if note.exists() else "first"


def watch_shared_libraries() -> None:
    """From now on, `loaded_files` includes what ctypes loads."""
    sys.addaudithook(
        lambda event, args: (
            _shared_libraries.append(str(args[0])) if event == "ctypes.dlopen" else None
        )
    )


def loaded_files() -> dict[str, str]:
    """The state of the code that this process runs. One file stands for an installed package."""
    files = {name: name for name in _shared_libraries}
    for name, module in list(sys.modules.items()):
        package, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        if file and package not in sys.stdlib_module_names and not package.startswith("__"):
            files.setdefault(package if _is_installed(file) else name, file)
    paths = [Path(file).absolute() for file in files.values() if Path(file).is_file()]
    paths = [p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p for p in paths]
    return {str(path): _state(str(path)) for path in paths}


def _is_installed(file: str) -> bool:
    return not _LIBRARY_FOLDERS.isdisjoint(Path(file).parts)


@cache
def _state(file: str) -> str:
    path = Path(file)
    with suppress(OSError, InputError):
        if _is_installed(file):
            return f"{path.stat().st_size} {path.stat().st_mtime_ns}"
        return parse(path)[0] if path.suffix == ".py" else content_hash(path)
    return "unreadable"
