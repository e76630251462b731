import sys

import numpy as np
import pytest

from kmeanslab.errors import InputError
from kmeanslab.hints import resnet


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(InputError, match=r"timm.*\[resnet\]"):
        resnet.predict("weights.safetensors", np.zeros((1, 3072), np.uint8), gpu=False)


@pytest.fixture
def untrained(tmp_path):
    timm = pytest.importorskip("timm", reason="needs the extra resnet")
    from safetensors.torch import save_file

    save_file(timm.create_model("resnet18").state_dict(), tmp_path / "untrained.safetensors")
    return tmp_path / "untrained.safetensors"


@pytest.mark.slow
def test_it_learns_red_from_blue_and_one_seed_gives_one_network(untrained, tmp_path):
    classes = np.arange(8) % 2
    images = np.random.default_rng(0).integers(60, size=(8, 3, 32, 32), dtype=np.uint8)
    images[np.arange(8), 2 * classes] += 190
    for name in "ab":
        resnet.train(images, classes, tmp_path / name, pretrained=untrained, epochs=20, gpu=False)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    probabilities = resnet.predict(tmp_path / "a", images.reshape(8, -1), n_classes=2, gpu=False)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), classes)


@pytest.mark.slow
def test_weights_and_images_that_do_not_fit_are_named(untrained, tmp_path):
    images = np.zeros((1, 3072), np.uint8)
    with pytest.raises(InputError, match=r"10 classes: for `fc.bias` the file has shape \(1000,\)"):
        resnet.predict(untrained, images, gpu=False)
    (tmp_path / "pickle.pt").write_bytes(b"PK not safetensors")
    with pytest.raises(InputError, match="cannot be read as safetensors"):
        resnet.predict(tmp_path / "pickle.pt", images, gpu=False)
    with pytest.raises(InputError, match="8-bit colour images"):
        resnet.predict(untrained, np.zeros((1, 64)), gpu=False)


@pytest.mark.slow
def test_without_gpu_it_leaves_an_unusable_one_alone(untrained, monkeypatch):
    import torch

    unusable = torch.device("cuda", 99)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: unusable)
    images = np.zeros((2, 3072), np.uint8)
    assert resnet.predict(untrained, images, 1000, gpu=False).shape == (2, 1000)
    with pytest.raises((AssertionError, RuntimeError), match=r"(?i)cuda|nvidia"):
        resnet.predict(untrained, images, 1000, gpu=True)
