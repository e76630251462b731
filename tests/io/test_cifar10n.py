"""CIFAR-10N's labels, which come as a pickle."""

import os
import pickle
import zipfile

import numpy as np
import pytest

from kmeanslab.errors import InputError
from kmeanslab.io.cifar10n import CLEAN, KINDS, read_cifar10n


def test_cifar10n_has_its_published_shares_of_wrong_labels(mirror):
    labels = read_cifar10n(mirror / "CIFAR-10_human.pt")
    assert np.bincount(labels[CLEAN]).tolist() == [5000] * 10
    shares = [np.mean(labels[kind] != labels[CLEAN]) for kind in KINDS]
    assert shares == pytest.approx([0.090, 0.172, 0.402], abs=0.001)


def test_reading_cifar10n_runs_nothing_that_the_file_names(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for content, is_valid in (np.arange(4), True), (np.ones(4), False), (Trap(), False):
        with zipfile.ZipFile(tmp_path / "labels.pt", "w") as archive:
            arrays = dict.fromkeys((CLEAN, *KINDS), content)
            archive.writestr("archive/data.pkl", pickle.dumps(arrays, protocol=2))
        if is_valid:
            assert read_cifar10n(tmp_path / "labels.pt")[CLEAN].tolist() == [0, 1, 2, 3]
        else:
            with pytest.raises(InputError, match="Cannot read"):
                read_cifar10n(tmp_path / "labels.pt")
    assert not (tmp_path / "sprung").exists()
