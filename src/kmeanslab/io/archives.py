"""Named members of a tar archive, read without extracting anything to disk."""

import tarfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from kmeanslab.errors import InputError


def read_members(path: Path, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each named file, whatever folder it lies in, in the archive's order."""
    wanted = set(names)
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                if name in wanted and member.isfile() and (file := archive.extractfile(member)):
                    wanted.remove(name)
                    yield name, file.read()
                if not wanted:
                    return
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        raise InputError(f"{path.name} is not a whole tar archive") from error
    raise InputError(f"{path.name} lacks {', '.join(sorted(wanted))}")
