"""Fetch a published file: from the mirror if it has it, else from the publisher."""

import os
import shutil
import sys
import time
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import requests
from tqdm import tqdm

from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing
from kmeanslab.io.checksums import find_fault
from kmeanslab.io.sources import Source

MIRROR_VARIABLE = "KMEANSLAB_MIRROR"
_WORTH_RETRYING = {408, 425, 429, 500, 502, 503, 504}


class _Failure(Exception):
    """One attempt went wrong; `passing` says whether another might not."""

    def __init__(self, reason: str, *, passing: bool) -> None:
        super().__init__(reason)
        self.passing = passing


def fetch(
    source: Source,
    destination: str | os.PathLike[str],
    *,
    attempts: int = 4,
    timeout: float = 30.0,
    pause: float = 1.0,
) -> None:
    """Put a checked copy of `source` at `destination`, or leave that path as it was.

    `timeout` is the longest silence from a server, in seconds. `pause` is the wait before the
    second attempt, and doubles after each.
    """
    failures = []
    with writing(destination) as partial:
        for place in _places(source):
            for attempt in range(attempts):
                try:
                    _copy(place, partial, source.name, timeout)
                    _check(source, partial, passing=isinstance(place, str))
                    return
                except _Failure as failure:
                    report = f"{_without_password(place)}: {failure}"
                    print(report, file=sys.stderr)
                    if not failure.passing or attempt == attempts - 1:
                        failures.append(report + (f" ({attempt + 1} attempts)" if attempt else ""))
                        break
                time.sleep(pause * 2**attempt)
        raise InputError(
            f"Could not get {source.name}.\n"
            + "".join(f"  {failure}\n" for failure in failures)
            + f"To supply it by hand, download {_without_password(source.url)}, save it as "
            f"{source.name} in any folder, and run again with {MIRROR_VARIABLE}=that/folder."
        )


def _places(source: Source) -> list[Path | str]:
    """Where to look, in order: paths and URLs."""
    mirror = os.environ.get(MIRROR_VARIABLE, "").strip()
    if not mirror:
        return [source.url]
    address = urlsplit(mirror)
    if address.scheme in ("http", "https"):
        return [f"{mirror.rstrip('/')}/{quote(source.name)}", source.url]
    folder = Path(url2pathname(address.path) if address.scheme == "file" else mirror).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"{MIRROR_VARIABLE} is {mirror!r}, which is neither a folder nor an http(s) URL."
        )
    return [folder / source.name, source.url]


def _without_password(place: Path | str) -> str:
    if isinstance(place, Path):
        return str(place)
    address = urlsplit(place)
    return address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()


def _copy(place: Path | str, target: Path, name: str, timeout: float) -> None:
    if isinstance(place, Path):
        if not place.is_file():
            raise _Failure("no such file", passing=False)
        shutil.copyfile(place, target)
        return
    try:
        _download(place, target, name, timeout)
    except requests.exceptions.SSLError:
        raise _Failure("the server's certificate could not be verified", passing=False) from None
    except requests.exceptions.ChunkedEncodingError:
        raise _Failure("the download broke off", passing=True) from None
    except requests.RequestException as error:
        # A stall in the body arrives as a ConnectionError, not as a Timeout.
        stalled = isinstance(error, requests.Timeout) or "timed out" in str(error)
        reason = f"no answer for {timeout:g} s" if stalled else "the connection failed"
        raise _Failure(reason, passing=True) from None


def _download(url: str, target: Path, name: str, timeout: float) -> None:
    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
        if (status := response.status_code) != 200:
            raise _Failure(f"the server answered {status}", passing=status in _WORTH_RETRYING)
        if name.endswith(".gz"):
            # Some servers call a .gz file's own compression a transfer encoding: keep it packed.
            response.raw.headers.pop("Content-Encoding", None)
        length = response.headers.get("Content-Length", "")
        progress = tqdm(
            desc=name,
            total=int(length) if length.isdigit() else None,
            unit="B",
            unit_scale=True,
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 10,
        )
        with progress, target.open("wb") as file:
            for chunk in response.iter_content(1 << 16):
                progress.update(file.write(chunk))


def _check(source: Source, path: Path, *, passing: bool) -> None:
    if fault := find_fault(source, path):
        with path.open("rb") as file:
            start = file.read(200).lstrip().lower()
        if start.startswith((b"<!doctype html", b"<html")):
            fault = "it is a web page, not the file (a login, proxy or error page?)"
        raise _Failure(fault, passing=passing)
