"""Keys: short hashes of everything that a result depends on."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.markers import Marker

from kmeanslab.io.atomic import writing
from kmeanslab.io.checksums import file_sha256
from kmeanslab.study.plan.code import code_of

KEY_LENGTH = 16
KEY = f"[0-9a-f]{{{KEY_LENGTH}}}"
_REMEMBERED = Path(".snakemake/kmeanslab/content")
_QUICK_TO_HASH = 1 << 25


class Keys:
    """Makes keys. Jobs run with the installed libraries, or with those of conda `environments`."""

    def __init__(self, environments: Iterable[Path] = ()) -> None:
        self._pinned = dict(pin for path in environments for pin in _pins(path))

    def key(self, code: tuple[str | Path, ...], *dependencies: Any) -> str:
        return digest([code_of(*code).digest, self.versions(code), dependencies])

    def versions(self, code: tuple[str | Path, ...]) -> dict[str, str | None]:
        names = sorted(code_of(*code).libraries)
        return {name: self._pinned.get(name) or _installed_version(name) for name in names}


def _pins(environment: Path) -> Iterator[tuple[str, str]]:
    """The versions that a conda environment installs. Some pins are for other Pythons than its."""
    text = environment.read_text()
    (python,) = re.findall(r"- python=(\S+)", text)
    there = {"python_version": python, "python_full_version": f"{python}.0"}
    for name, version, condition in re.findall(r"- ([\w-]+)==(\S+)(?: ; (.*))?", text):
        if not condition or Marker(condition).evaluate(there):
            yield name, version


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


@cache
def _installed_version(name: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None


@cache
def content_hash(path: Path) -> str:
    """A file's SHA-256."""
    read = partial(file_sha256, path)
    return remembered(path, "sha256", read) if path.stat().st_size > _QUICK_TO_HASH else read()


def remembered(path: Path, question: Any, answer: Callable[[], str]) -> str:
    """An answer about a file's content, worked out again only after something has written to it."""
    status = path.stat()
    # Unlike the modification time, the change time can't be set back.
    state = [str(path.resolve()), status.st_size, status.st_ino, status.st_ctime_ns]
    note = _REMEMBERED / digest([question, state])
    if note.exists():
        return note.read_text()
    text = answer()
    with suppress(OSError), writing(note) as partial:
        partial.write_text(text)
    return text
