"""Is this file the published one? By its bytes, its graph or its members."""

import gzip
import hashlib
import zlib
from pathlib import Path

from kmeanslab.errors import InputError
from kmeanslab.io.archives import read_members
from kmeanslab.io.sources import Source


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edges_sha256(path: Path) -> str:
    """A digest of a gzipped edge list that ignores compression, comments, order and repeats."""
    with gzip.open(path, "rt") as lines:
        pairs = (line.split() for line in lines if line.strip() and not line.startswith("#"))
        edges = {tuple(sorted((int(a), int(b)))) for a, b in pairs}
    return hashlib.sha256("".join(f"{a} {b}\n" for a, b in sorted(edges)).encode()).hexdigest()


def find_fault(source: Source, path: Path) -> str | None:
    """What is wrong with `path` as a copy of `source`, or None if nothing is."""
    if source.sha256 and (found := file_sha256(path)) != source.sha256:
        return f"its sha256 is {found}, not {source.sha256}"
    if source.edges_sha256:
        try:
            found = edges_sha256(path)
        except OSError, EOFError, ValueError, zlib.error:
            return "it is not a whole gzipped edge list"
        if found != source.edges_sha256:
            return f"its edges have the digest {found}, not {source.edges_sha256}"
    if source.members:
        try:
            for name, content in read_members(path, source.members):
                expected = source.members[name]
                if expected and (found := hashlib.sha256(content).hexdigest()) != expected:
                    return f"its member {name} has the sha256 {found}, not {expected}"
        except InputError as error:
            return str(error).replace(path.name, "it")
    return None
