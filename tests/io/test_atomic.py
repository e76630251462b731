import os
import signal
import stat
import subprocess
import sys

import pytest

from kmeanslab.io.atomic import writing

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and signals")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def old(tmp_path):
    umask = os.umask(0o022)
    (tmp_path / "f.txt").write_text("old")
    yield tmp_path / "f.txt"
    os.umask(umask)


def test_a_failed_write_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), writing(old) as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix
@pytest.mark.parametrize("before", [0o600, 0o640, 0o400, 0o664])
def test_a_rewrite_keeps_the_mode_and_is_private_meanwhile(old, before):
    old.chmod(before)
    os.utime(old, (0, 0))
    with writing(old) as outer, writing(outer) as inner:
        inner.write_text("new")
        assert mode(outer) == mode(inner) == 0o600
    assert (old.read_text(), mode(old)) == ("new", before) and old.stat().st_mtime > 0


@posix
def test_a_group_that_cannot_be_kept_loses_its_rights(old, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    old.chmod(0o640)
    monkeypatch.setattr(os, "chown", refuse)
    with writing(old) as partial:
        partial.write_text("new")
    assert mode(old) == 0o600


@posix
@pytest.mark.parametrize(("folder", "file"), [(0o755, 0o600), (0o700, 0o644)])
def test_a_link_is_replaced_by_a_file_as_private_as_its_target(old, folder, file):
    (old.parent / "vault").mkdir(folder)
    target = old.rename(old.parent / "vault" / old.name)
    target.chmod(file)
    old.symlink_to(target)
    with writing(old) as partial:
        partial.write_text("new")
    assert (old.read_text(), mode(old), target.read_text()) == ("new", 0o600, "old")


@posix
def test_sigterm_while_writing_leaves_no_partial_file_or_folder(old):
    code = (
        "import pathlib, signal, sys; from kmeanslab.io.atomic import draft_of, writing\n"
        "path = pathlib.Path(sys.argv[1])\n"
        "with writing(path) as a, writing(f'{path}2') as b, draft_of(path) as parts:\n"
        "    parts.mkdir(); (parts / 'part').touch()\n"
        "    a.write_text('new'); b.write_text('new'); signal.raise_signal(signal.SIGTERM)"
    )
    run = subprocess.run([sys.executable, "-c", code, old], capture_output=True)
    assert (run.returncode, run.stderr) == (-signal.SIGTERM, b"")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]
