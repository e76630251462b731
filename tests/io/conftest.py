import pytest

from kmeanslab.io.read import read_dataset
from kmeanslab.io.settings import ReadSettings


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name, ReadSettings(**settings))

    return read
