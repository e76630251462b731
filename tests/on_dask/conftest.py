import pytest
from clusters import cluster_of

from kmeanslab.distributed import sample


@pytest.fixture(scope="package")
def shared_client():
    with cluster_of(2) as client:
        yield client


@pytest.fixture
def client(shared_client):
    with shared_client.as_current():
        yield shared_client


@pytest.fixture
def small_samples(monkeypatch):
    """So that a few thousand rows are more than a sample."""
    monkeypatch.setattr(sample, "FEWEST_ROWS", 1500)
    monkeypatch.setattr(sample, "ROWS_A_CLUSTER", 16)
