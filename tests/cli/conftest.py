import pytest
from click.testing import CliRunner

from kmeanslab.cli import main


@pytest.fixture
def kmeanslab(tmp_path, monkeypatch):
    """Run the command in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result.output

    return run
