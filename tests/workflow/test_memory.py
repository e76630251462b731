"""Arrays larger than the memory that a job may take."""

import resource
import subprocess

import numpy as np
import pytest
from projects import Project, runs_of

from kmeanslab.errors import InputError
from kmeanslab.study.tasks.limits import check_memory

CAP = 900_000_000


def test_a_fit_too_large_is_refused():
    with pytest.raises(InputError, match=r"needs about 64,000,000 MB.*`sample`"):
        check_memory(np.broadcast_to(np.uint8(0), (10**12, 1)), 1, "huge")


@pytest.mark.slow
def test_a_npy_file_is_neither_copied_nor_loaded(tmp_path):
    groups, columns = np.arange(1_000_000) % 4, 256
    X = np.lib.format.open_memmap(tmp_path / "big.npy", "w+", np.float32, (len(groups), columns))
    X[:, 0], X[:, 1] = 100 * groups, np.arange(len(X)) // 4 % 2
    X.flush()
    assert X.nbytes > CAP
    np.save(tmp_path / "groups.npy", groups)
    study = {
        "dataset": "big",
        "algorithms": ["kmeans", "auto"],
        "k": 4,
        "reduction": ["none", "pca-2"],
        "predictor": {"kind": "file", "path": "groups.npy"},
        "corruption": 0.3,
        "repeats": 1,
    }
    project = Project(tmp_path, {"datasets": {"big": {"path": "big.npy"}}, "studies": {"s": study}})
    done = subprocess.run(
        **project.command(*runs_of("s")),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    assert done.returncode == 0, done.stdout[-3000:]
    assert project.table("s")["cost"].tolist() == pytest.approx([len(X) / 4] * 4)
    written = sum(path.lstat().st_size for path in tmp_path.glob("data/**/*"))
    assert written < X.nbytes / 20
    (tmp_path / "big.npy").unlink()
