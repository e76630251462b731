"""A text file's content as UTF-8, however it was compressed and saved."""

import io
import math
import re
import zipfile
from pathlib import Path
from typing import IO

import charset_normalizer
from xopen import xopen

from kmeanslab.errors import InputError
from kmeanslab.io.memory import available_memory

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Reading holds the bytes, the cells and the numbers at once.
_MEMORY_PER_BYTE = 4


def read_text(path: Path, encoding: str | None, notes: list[str]) -> bytes:
    """The file's text as UTF-8, with no byte order mark and "\\n" or "\\r\\n" ending its lines."""
    # Tables look like noise to a test made for prose, so ask only which encoding fits the bytes.
    match = charset_normalizer.from_bytes(
        _read_bytes(path),
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=[re.sub("(?i)[-_]sig$", "", encoding)] if encoding else _USUAL_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match)[:200].partition("\n")[0]:
        raise InputError(
            f"it is not text in {encoding or 'UTF-8, Windows-1252 or UTF-16 with its mark'}. If it "
            "is text, set `encoding` (such as utf-16-le). If not, it is not a table that can be "
            "read under this extension: save it as .csv, .xlsx, .parquet or .npy."
        )
    if match.encoding == "cp1252" and not encoding:
        notes.append("Read as Windows-1252. If letters look wrong, set `encoding`.")
    text = str(match).encode()
    return text if b"\n" in text[:1_000_000] else text.replace(b"\r", b"\n")


def _read_bytes(path: Path) -> bytes:
    limit = available_memory() // _MEMORY_PER_BYTE
    content, zipped = io.BytesIO(), path.suffix.lower() == ".zip"
    try:
        with _only_member(path) if zipped else xopen(path, "rb", threads=0) as file:
            while content.tell() <= limit and (chunk := file.read(1 << 26)):
                content.write(chunk)
    except InputError, MemoryError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(
            f"it is cut off, damaged or not what its extension says ({error})."
        ) from error
    if content.tell() > limit:
        raise InputError(
            f"it holds over {limit / 1e6:,.0f} MB of text, too much for the memory that is free. "
            "Save the numbers as .npy, which is read from disk as needed."
        )
    return content.getvalue()


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
    if len(names) != 1:
        raise InputError(f"it holds {len(names)} files; a zip archive must hold just one.")
    return archive.open(names[0])
