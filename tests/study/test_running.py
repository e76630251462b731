"""A job notices a library that changes under it, and only that."""

import time

import pytest

from kmeanslab.errors import InputError
from kmeanslab.study.running import START_VARIABLE, check_unchanged


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A module that was hard-linked from a cache of two versions, before the run began."""
    for version in "12":
        (tmp_path / version).write_text(f"VERSION = {version}")
    (tmp_path / "site-packages").mkdir()
    (module := tmp_path / "site-packages/module.py").hardlink_to(tmp_path / "1")
    (start := tmp_path / "start").touch()
    monkeypatch.setenv(START_VARIABLE, str(start.stat().st_ctime_ns))
    time.sleep(0.02)  # a tick of the file system's clock
    return module


def test_installing_a_library_elsewhere_is_no_change(installed, tmp_path):
    (tmp_path / "elsewhere.py").hardlink_to(tmp_path / "1")
    check_unchanged([installed])


def test_an_edit_is_a_change(installed):
    installed.write_text("VERSION = 3")
    with pytest.raises(InputError, match="changed while"):
        check_unchanged([installed])


def test_an_upgrade_is_a_change_though_its_files_are_old(installed, tmp_path):
    installed.unlink()
    installed.hardlink_to(tmp_path / "2")
    with pytest.raises(InputError, match="changed while"):
        check_unchanged([installed])
