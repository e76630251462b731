"""Fetch a published file: from the mirror if it has it, else from each of its URLs in turn."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import requests
import tenacity
import urllib3
from tqdm import tqdm

from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing
from kmeanslab.io.checksums import find_fault
from kmeanslab.io.sources import Source

MIRROR_VARIABLE = "KMEANSLAB_MIRROR"
_WORTH_RETRYING = {408, 416, 425, 429, 500, 502, 503, 504}
_LONGEST_WAIT = 600  # seconds that a server may ask for


class _Failure(Exception):
    """One attempt went wrong. Another may be worth a try, after `wait` seconds."""

    def __init__(self, reason: str, *, retry: bool = True, wait: float = 0) -> None:
        super().__init__(reason)
        self.retry, self.wait = retry, wait


def fetch(
    source: Source,
    destination: str | os.PathLike[str],
    *,
    attempts: int = 4,
    timeout: float = 30.0,
    pause: float = 1.0,
) -> None:
    """Put a checked copy of `source` at `destination`, or leave that path as it was.

    A URL is given up after `attempts` in a row that get no further. `timeout` is the longest
    silence from a server, in seconds. `pause` is the first wait, which then doubles.
    """
    failures = []
    with writing(destination) as partial:
        for place in _places(source):
            partial.write_bytes(b"")  # another place may pack the same content differently
            try:
                if isinstance(place, str):
                    return _download(place, partial, source, attempts, timeout, pause)
                if not place.is_file():
                    raise _Failure("no such file")
                shutil.copyfile(place, partial)
                return _check(source, partial)
            except _Failure as failure:
                failures.append(f"{_without_password(place)}: {failure}")
                print(failures[-1], file=sys.stderr)
        raise InputError(
            f"Could not get {source.name}.\n"
            + "".join(f"  {failure}\n" for failure in failures)
            + f"To supply it by hand, download {_without_password(source.urls[0])}, save it as "
            f"{source.name} in any folder, and run again with {MIRROR_VARIABLE}=that/folder."
        )


def _places(source: Source) -> list[Path | str]:
    """Where to look, in order: paths and URLs."""
    mirror = os.environ.get(MIRROR_VARIABLE, "").strip()
    if not mirror:
        return [*source.urls]
    address = urlsplit(mirror)
    if address.scheme in ("http", "https"):
        return [f"{mirror.rstrip('/')}/{quote(source.name)}", *source.urls]
    folder = Path(url2pathname(address.path) if address.scheme == "file" else mirror).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"{MIRROR_VARIABLE} is {mirror!r}, which is neither a folder nor an http(s) URL."
        )
    return [folder / source.name, *source.urls]


def _without_password(place: Path | str) -> str:
    if isinstance(place, Path):
        return str(place)
    address = urlsplit(place)
    return address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()


def _download(
    url: str, target: Path, source: Source, attempts: int, timeout: float, pause: float
) -> None:
    furthest, fruitless, asked_wait = 0, 0, 0.0

    def is_worth_retrying(failure: BaseException) -> bool:
        nonlocal furthest, fruitless, asked_wait
        if not (isinstance(failure, _Failure) and failure.retry):
            return False
        size, asked_wait = target.stat().st_size, failure.wait
        furthest, fruitless = (size, 0) if size > furthest else (furthest, fruitless + 1)
        print(f"{_without_password(url)}: {failure}", file=sys.stderr)
        return True

    for attempt in tenacity.Retrying(
        retry=tenacity.retry_if_exception(is_worth_retrying),
        stop=lambda _: fruitless >= attempts,
        wait=lambda _: max(asked_wait, pause * 2 ** (fruitless - 1)),
        reraise=True,
    ):
        with attempt:
            try:
                _request_rest(url, target, source.name, timeout)
            except requests.exceptions.SSLError:
                raise _Failure("its certificate could not be verified", retry=False) from None
            except requests.Timeout, urllib3.exceptions.TimeoutError:
                raise _Failure(f"no answer for {timeout:g} s") from None
            except requests.RequestException:
                raise _Failure("the connection failed") from None
            except urllib3.exceptions.HTTPError:
                raise _Failure("the download broke off") from None
            _check(source, target)


def _request_rest(url: str, target: Path, name: str, timeout: float) -> None:
    """Add what `target` lacks, or start again if the server cannot resume."""
    have = target.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
        status, length = response.status_code, response.headers.get("Content-Length", "")
        # Some servers call a .gz file's own compression a transfer encoding: keep it packed.
        unpack = "Content-Encoding" in response.headers and not name.endswith(".gz")
        part = re.fullmatch(
            rf"bytes {have}-\d+/(\d+|\*)", response.headers.get("Content-Range", "")
        )
        if status == 206 and part and not unpack:
            length = part[1]
        elif status in (200, 206, 416):
            have = target.write_bytes(b"")
        if status not in (200, 206):
            raise _refusal(response)
        progress = tqdm(
            desc=name,
            initial=have,
            total=int(length) if length.isdigit() else None,
            unit="B",
            unit_scale=True,
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 10,
        )
        with progress, target.open("ab") as file:
            while chunk := response.raw.read1(1 << 16, decode_content=unpack):
                progress.update(file.write(chunk))
        if length.isdigit() and target.stat().st_size < int(length) and not unpack:
            raise _Failure("the download broke off")


def _refusal(response: requests.Response) -> _Failure:
    wait = 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        wait = urllib3.Retry().get_retry_after(response.raw) or 0
    return _Failure(
        f"the server answered {response.status_code}"
        + (f", and asks for a wait of {wait:,.0f} s" if wait else ""),
        retry=response.status_code in _WORTH_RETRYING and wait <= _LONGEST_WAIT,
        wait=wait,
    )


def _check(source: Source, path: Path) -> None:
    if fault := find_fault(source, path):
        with path.open("r+b") as file:
            if file.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
                fault = "it is a web page, not the file (a login, proxy or error page?)"
            file.truncate(0)  # so that no later attempt builds on it
        raise _Failure(fault)
