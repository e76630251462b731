import tarfile

import numpy as np
import pytest

from kmeanslab.io import published
from kmeanslab.io.missing import fill_missing


def test_seeds(mirror):
    seeds = published.read_seeds(mirror / "seeds_dataset.txt")
    area, perimeter, compactness = seeds.X.T[:3]
    assert seeds.X.shape == (210, 7)
    np.testing.assert_allclose(4 * np.pi * area / perimeter**2, compactness, atol=0.003)
    assert seeds.truth.tolist() == ["Kama"] * 70 + ["Rosa"] * 70 + ["Canadian"] * 70


def test_the_physics_codes_for_missing_hold_nearly_all_the_variance(mirror):
    X = published.read_phy_subset(mirror / "ml-quantum.mat").X
    assert X.shape == (10_000, 78)
    filled = fill_missing(published.phy_missing_to_nan(X), "mean")
    assert 1 - filled.var(axis=0).sum() / X.var(axis=0).sum() == pytest.approx(0.988, abs=0.001)


def test_the_official_physics_file_alone_or_in_its_archive(tmp_path):
    dat = tmp_path / "phy_train.dat"
    dat.write_text("".join(f"{i}\t{i % 2}\t" + f"{i / 4} " * 77 + "999\t\n" for i in range(1, 41)))
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        archive.add(dat, "phy_train.dat")
    data = published.read_phy_official(dat)
    assert data.X.shape == (40, 78)
    np.testing.assert_array_equal(data.X[:, 0] * 4, data.ids)
    np.testing.assert_array_equal(data.truth, data.ids % 2)
    np.testing.assert_array_equal(published.read_phy_official(tmp_path / "data.tar.gz").X, data.X)
    assert not np.isnan(published.phy_missing_to_nan(data.X)).any()  # 999 is a value in feature 78


@pytest.mark.slow
def test_cifar10_and_its_published_predictions(mirror):
    data = published.read_cifar10(mirror / "cifar-10-binary.tar.gz")
    classes, probabilities = published.read_resnet110(mirror / "resnet-110.csv")
    assert data.X.dtype == np.uint8 and data.X.shape == (10_000, 3072)
    np.testing.assert_array_equal(classes, data.truth)
    assert (probabilities.argmax(axis=1) == classes).sum() == 9389
    assert data.X.var(axis=0).sum() * 10_000 == pytest.approx(1.233866e11, rel=1e-6)


def test_franti(mirror):
    data = published.read_franti(mirror / "s1.data.gz", mirror / "s1.labels0.gz")
    assert data.X.shape == (5000, 2) and len(set(data.truth)) == 15
