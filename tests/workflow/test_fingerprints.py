"""A job's fingerprint is made from its imports. That must take in all the code that really runs."""

import sys
from pathlib import Path

import numpy as np
import pytest
from projects import overlapping_groups

from kmeanslab.arrays import as_rows
from kmeanslab.cluster import registry
from kmeanslab.study.fingerprints import PACKAGE, code_of, parse


def files_run_by(call):
    names = set()
    sys.setprofile(lambda frame, event, argument: names.add(frame.f_code.co_filename))
    try:
        call()
    finally:
        sys.setprofile(None)
    return {path for path in map(Path, names) if path.is_relative_to(PACKAGE)}


@pytest.mark.parametrize("name", registry.ALGORITHMS)
def test_a_fits_fingerprint_covers_the_code_that_runs(name):
    X, groups = overlapping_groups(seed=0)

    def fit():
        registry.fit(name, as_rows(X), 3, hints=groups.astype(np.int32))

    fit()  # compiles
    ran, module = files_run_by(fit), registry.ALGORITHMS[name].module
    assert Path(sys.modules[module].__file__) in ran
    assert ran <= code_of("kmeanslab.study.tasks.fit", module).files


def test_the_networks_fingerprint_leaves_out_the_kernels():
    code = code_of("kmeanslab.study.tasks.train")
    assert "torch" in code.versions
    assert not any(path.is_relative_to(PACKAGE / "kernels") for path in code.files)


def test_a_lazy_import_counts_like_any_other(tmp_path):
    (module := tmp_path / "module.py").write_text("lazy import torch\nlazy from .a import b\n")
    assert parse(module)[1] == [(0, ["torch"]), (1, ["a", "b"])]
