"""A text file's content as UTF-8, however it was compressed and saved."""

import bz2
import gzip
import lzma
import math
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from kmeanslab.errors import InputError
from kmeanslab.io.memory import available_memory

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
# Reading holds the bytes, the cells and the numbers at once.
_MEMORY_PER_BYTE = 4


def read_text(path: Path, encoding: str | None, notes: list[str]) -> bytes:
    """The file's text as UTF-8, with no byte order mark and "\\n" or "\\r\\n" ending its lines."""
    # Tables look like noise to a test made for prose, so rank the encodings that fit ourselves.
    matches = charset_normalizer.from_bytes(
        _read_bytes(path),
        cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    match = min(
        (match for match in matches if "\0" not in str(match)),
        key=lambda match: (match.encoding != "utf_8", match.encoding != "cp1252"),
        default=None,
    )
    if match is None:
        raise InputError(
            f"it is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. If it is text, set "
            "`encoding`; if not, give it the extension of its format."
        )
    if match.encoding == "cp1252" and not encoding:
        notes.append("Read as Windows-1252. If letters look wrong, set `encoding`.")
    text = bytes(match.raw) if match.encoding == "utf_8" and not match.bom else str(match).encode()
    return text if b"\n" in text[:1_000_000] else text.replace(b"\r", b"\n")


def _read_bytes(path: Path) -> bytes:
    limit = available_memory() // _MEMORY_PER_BYTE
    chunks, size = [], 0
    try:
        with _open(path) as file:
            while size <= limit and (chunk := file.read(1 << 26)):
                chunks.append(chunk)
                size += len(chunk)
    except (
        OSError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        RuntimeError,
    ) as error:
        raise InputError(
            f"it is cut off, damaged or not what its extension says ({error})."
        ) from error
    if size > limit:
        raise InputError(
            f"it holds over {limit / 1e6:,.0f} MB of text, too much for the memory that is free. "
            "Save the numbers as .npy, which is read from disk as needed."
        )
    return b"".join(chunks)


def _open(path: Path) -> IO[bytes] | Any:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        archive = zipfile.ZipFile(path)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise InputError(f"it holds {len(names)} files; a zip archive must hold just one.")
        return archive.open(names[0])
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}.get(suffix, open)
    return opener(path, "rb")
