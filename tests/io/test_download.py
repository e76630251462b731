"""Downloads, against a server on loopback that misbehaves on request."""

import gzip
import hashlib
import io
import tarfile
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from kmeanslab.errors import InputError
from kmeanslab.io.checksums import find_fault
from kmeanslab.io.download import fetch
from kmeanslab.io.sources import Source, load_sources

SOURCES = Path(__file__).parents[2] / "data" / "sources.yaml"
CONTENT = gzip.compress(bytes(range(256)) * 40)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        act = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        if act == "silent":
            self.server.finished.wait()
            return
        body = {"html": b"<!DOCTYPE html><p>Sign in", "wrong": b"other"}.get(act, CONTENT)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if act == "ranges" else 0
        self.send_response(act if isinstance(act, int) else 206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", str(len(body) - start))
        if act == 429 and self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        if act == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[start : start + 50] if act in ("cut", "stall", "ranges") else body)
        if act == "stall":
            self.server.finished.wait()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("KMEANSLAB_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.script, server.finished = [], ["ok"], threading.Event()
    server.retry_after = None
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.source = Source("a.gz", f"{server.url}/publisher/a.gz", sha256=sha256(CONTENT))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


def get(server, folder):
    stalls = {"silent", "stall"}.intersection(server.script)
    fetch(
        server.source, folder / "raw" / "a.gz", attempts=2, timeout=0.5 if stalls else 30, pause=0
    )
    return (folder / "raw" / "a.gz").read_bytes()


@pytest.mark.parametrize("fault", ["silent", "stall", "cut", 500, 429, "html", "wrong"])
def test_a_passing_fault_is_retried(server, tmp_path, fault):
    server.script = [fault, "ok"]
    assert get(server, tmp_path) == CONTENT
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        ("silent", "no answer for 0.5 s", 2),
        ("stall", "no answer for 0.5 s", 3),
        ("cut", "broke off", 3),
        (404, "answered 404", 1),
        (500, "answered 500", 2),
        ("html", "web page", 2),
        ("wrong", "sha256", 2),
    ],
)
def test_a_lasting_fault_is_explained_and_leaves_nothing(server, tmp_path, fault, cause, requests):
    server.script = [fault]
    with pytest.raises(InputError) as raised:
        get(server, tmp_path)
    for part in (cause, "a.gz", server.source.url, "KMEANSLAB_MIRROR"):
        assert part in str(raised.value)
    assert len(server.asked) == requests
    assert list((tmp_path / "raw").iterdir()) == []


def test_a_download_resumes_for_as_long_as_it_gets_further(server, tmp_path):
    server.script = ["ranges", 503, "ranges", 503, "ranges"]
    assert get(server, tmp_path) == CONTENT
    assert len(server.asked) == 2 + -(-len(CONTENT) // 50)


def test_a_range_that_is_refused_starts_the_download_again(server, tmp_path):
    server.script = ["cut", 416, "ok"]
    assert get(server, tmp_path) == CONTENT


def test_further_urls_are_tried_in_order(server, tmp_path):
    server.source = replace(server.source, url=[f"{server.url}/{name}" for name in "abc"])
    server.script = [404, "ok"]
    assert get(server, tmp_path) == CONTENT and server.asked == ["/a", "/b"]


@pytest.mark.parametrize(("header", "wait"), [("10", 10), (formatdate(1e9 + 10), 10), ("soon", 0)])
def test_the_wait_that_a_server_asks_for_is_kept(server, tmp_path, monkeypatch, header, wait):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "time", lambda: 1e9)
    server.script, server.retry_after = [429, "ok"], header
    assert get(server, tmp_path) == CONTENT and waits == [wait]


def test_a_wait_of_hours_is_reported_and_not_sat_out(server, tmp_path):
    server.script, server.retry_after = [429], "7200"
    with pytest.raises(InputError, match="a wait of 7,200 s"):
        get(server, tmp_path)
    assert len(server.asked) == 1


def test_a_gzip_file_stays_packed(server, tmp_path):
    server.script = ["encoded"]
    assert get(server, tmp_path) == CONTENT


@pytest.mark.parametrize("spell", [str, Path.as_uri])
def test_a_mirror_folder_is_asked_first(server, tmp_path, monkeypatch, spell):
    monkeypatch.setenv("KMEANSLAB_MIRROR", spell(tmp_path))
    (tmp_path / "a.gz").write_bytes(CONTENT)
    assert get(server, tmp_path) == CONTENT
    assert server.asked == []


def test_a_wrong_copy_in_the_mirror_is_passed_over(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KMEANSLAB_MIRROR", str(tmp_path))
    (tmp_path / "a.gz").write_bytes(b"other")
    assert get(server, tmp_path) == CONTENT


def test_a_mirror_url_is_asked_first_and_its_password_not_shown(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KMEANSLAB_MIRROR", server.url.replace("//", "//me:secret@") + "/mirror/")
    server.script = [404]
    with pytest.raises(InputError) as raised:
        get(server, tmp_path)
    assert server.asked == ["/mirror/a.gz", "/publisher/a.gz"]
    assert "secret" not in str(raised.value)


def test_a_mistyped_mirror_stops_the_download(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KMEANSLAB_MIRROR", str(tmp_path / "nowhere"))
    with pytest.raises(InputError, match="neither a folder nor"):
        get(server, tmp_path)


def test_edges_are_checked_by_content(tmp_path):
    source = Source("g.gz", "", edges_sha256=sha256(b"2 3\n2 10\n"))
    path = tmp_path / "g.gz"
    path.write_bytes(gzip.compress(b"# note\r\n10\t2\r\n2\t10\r\n3\t2\r\n"))
    assert find_fault(source, path) is None
    path.write_bytes(path.read_bytes()[:-9])
    assert "not a whole" in find_fault(source, path)
    path.write_bytes(gzip.compress(b"2 3\n"))
    assert "digest" in find_fault(source, path)


def test_archives_are_checked_by_member(tmp_path):
    path = tmp_path / "a.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for name in ("d/._one.bin", "d/readme.txt", "d/one.bin"):
            member = tarfile.TarInfo(name)
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    right = {"one.bin": sha256(b"d/one.bin")}
    assert find_fault(Source("a", "", members=right), path) is None
    assert "member one.bin" in find_fault(Source("a", "", members={"one.bin": "0"}), path)
    assert "lacks two.bin" in find_fault(Source("a", "", members={"two.bin": None}), path)


def test_every_source_has_a_check_and_its_terms():
    for source in load_sources(SOURCES).values():
        assert source.sha256 or source.edges_sha256 or source.members
        assert all(url.startswith("https://") for url in source.urls)
        assert source.licence and source.citation


@pytest.mark.slow
def test_the_mirror_passes_every_check(mirror):
    present = [s for s in load_sources(SOURCES).values() if (mirror / s.name).exists()]
    assert len(present) >= 35
    assert [find_fault(source, mirror / source.name) for source in present] == [None] * len(present)
