import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def mirror():
    """The folder of real data."""
    folder = os.environ.get("KMEANSLAB_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data: set KMEANSLAB_MIRROR to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def demo_results(tmp_path_factory):
    """The results/ folder of a finished demo."""
    from projects import Project

    project = Project(tmp_path_factory.mktemp("demo"))
    project.environment["KMEANSLAB_MIRROR"] = ""
    project.run()
    return project.folder / "results"
