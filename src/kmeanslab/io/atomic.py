"""Files that appear whole or not at all, and are open to no more people than those they replace."""

import os
import secrets
import shutil
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

# These end Python without unwinding, unless the program handles them.
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_unfinished: set[Path] = set()


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a name to write to; the file replaces `path` if the block succeeds.

    A link is replaced and not followed, since it may lead to a user's own data.
    """
    path = Path(path)
    with draft_of(path) as partial:
        if path.is_file():
            partial.touch(0o600, exist_ok=False)
        yield partial
        if path.is_file() and os.name == "posix":
            _copy_access(path, partial)
        partial.replace(path)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a hidden name for a file or folder, which is removed when the block or process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that the rename is atomic; with its suffix, which picks a format.
    partial = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    in_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as cleanup:
        for number in _ENDING_SIGNALS:
            if in_main_thread and signal.getsignal(number) == signal.SIG_DFL:
                cleanup.callback(signal.signal, number, signal.signal(number, _clean_up_and_end))
        _unfinished.add(partial)
        cleanup.callback(_unfinished.discard, partial)
        cleanup.callback(_discard, partial)
        yield partial


def _discard(partial: Path) -> None:
    if partial.is_dir():
        shutil.rmtree(partial, ignore_errors=True)
    else:
        partial.unlink(missing_ok=True)


def _clean_up_and_end(number: int, frame: Any) -> None:
    for partial in list(_unfinished):
        with suppress(OSError):
            _discard(partial)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    raise SystemExit(128 + number)  # a container's first process outlives the signal


def _copy_access(old: Path, new: Path) -> None:
    before = old.stat()
    mode = stat.S_IMODE(before.st_mode)
    try:
        shutil.chown(new, group=before.st_gid)
    except OSError:  # the old group's rights must not pass to another
        mode &= ~stat.S_IRWXG
    # A link's target may owe its privacy to a folder above it.
    for folder in set(old.resolve().parents) - set(new.resolve().parents):
        for entry, rights in ((stat.S_IXGRP, stat.S_IRWXG), (stat.S_IXOTH, stat.S_IRWXO)):
            if not folder.stat().st_mode & entry:
                mode &= ~rights
    with suppress(OSError):  # some file systems have no modes
        shutil.copystat(old, new)  # for the access control list, which is an extended attribute
        new.chmod(mode)
    os.utime(new)
