"""What a file holds, whatever its date says. A large file is read again only after a write."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from kmeanslab.io.atomic import writing

_QUICK_TO_READ = 1 << 25


def content_hash(path: str | Path) -> str:
    """A file's SHA-256. For a folder, such as one of Parquet parts, a hash of its files'."""
    path = Path(path)
    if path.is_dir():
        return _sha256({part.name: content_hash(part) for part in sorted(path.iterdir())})
    return remembered(path, "sha256", partial(_file_sha256, path))


def remembered(path: Path, question: Any, answer: Callable[[], str]) -> str:
    """An answer about a file's content, from the user's cache folder if the file is large."""
    status = path.stat()
    if status.st_size <= _QUICK_TO_READ:
        return answer()
    # Unlike the modification time, the change time can't be set back.
    state = [str(path.resolve()), status.st_size, status.st_ino, status.st_ctime_ns, question]
    note = platformdirs.user_cache_path("kmeanslab") / "contents" / _sha256(state)
    with suppress(OSError):
        return note.read_text()
    text = answer()
    with suppress(OSError), writing(note) as draft:
        draft.write_text(text)
    return text


def _file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sha256(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
