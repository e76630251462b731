"""The example for dask-jobqueue, on a real SLURM. `make test-slurm` starts one."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from clusters import blobs
from projects import ROOT

from kmeanslab import KMeans

EXAMPLE = ROOT / "examples/dask_on_slurm.py"


def test_the_docs_show_the_example():
    assert f"```py\n{EXAMPLE.read_text()}```" in (ROOT / "docs/dask.md").read_text()


@pytest.mark.slurm
@pytest.mark.skipif("KMEANSLAB_TEST_SLURM" not in os.environ, reason="run `make test-slurm`")
def test_the_example_runs_on_slurm(tmp_path):
    X, groups = blobs(100_000, spread=10)
    table = pd.DataFrame(X, columns=list("abcde"))
    (tmp_path / "rows").mkdir()
    for part in range(4):
        table[part * 25_000 :][:25_000].to_parquet(tmp_path / f"rows/{part}.parquet")
    done = subprocess.run(
        [sys.executable, EXAMPLE, "rows", "6", "labelled"],
        cwd=tmp_path,
        env=os.environ | {"DASK_JOBQUEUE__SLURM__INTERFACE": "lo"},
        stdout=subprocess.PIPE,
        check=True,
        timeout=400,
    )
    assert float(done.stdout) == pytest.approx(KMeans(6, random_state=0).fit(X).inertia_)
    labelled = pd.read_parquet(tmp_path / "labelled")
    assert labelled.a.tolist() == table.a.tolist()
    assert pd.crosstab(labelled.cluster, groups).max(axis=1).sum() > 99_900
    listing = ["squeue", "--noheader", "--states=all", "--name=dask-worker"]
    assert len(subprocess.check_output(listing).splitlines()) == 2
