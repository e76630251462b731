"""What version 0.1.0 pickled opens whole, and gives what it gave then."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.base import clone

import kmeanslab

FOLDER = Path(__file__).parent / "v1" / "pickles"
RELEASED = dict(np.load(FOLDER / "outputs.npz"))
X, Y = RELEASED["X"], RELEASED["y"]
CLASSES = ["KMeans", "SoftKMeans", "LearningAugmentedKMeans", "PCA", "LinearAutoencoder"]


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def assert_as_released(model, name):
    methods = [key.split(".")[1] for key in RELEASED if key.startswith(f"{name}.")]
    assert "transform" in methods
    for method in methods:
        expected = RELEASED[f"{name}.{method}"]
        if (name, method) == ("PCA", "score"):  # the release's score has this name now
            assert -model.reconstruction_error(X) == pytest.approx(expected)
        elif method == "predict_names":
            assert model.predict_names(X).tolist() == expected.tolist()
        else:
            np.testing.assert_allclose(getattr(model, method)(X), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", CLASSES)
def test_a_fitted_model_opens_and_refits(name):
    model = load(name)
    assert type(model) is getattr(kmeanslab, name) and repr(model).startswith(f"{name}(")
    assert model.get_params().keys() == type(model)().get_params().keys()
    assert len(model.get_feature_names_out()) == model.transform(X).shape[1]
    for same in model, pickle.loads(pickle.dumps(model)), clone(model).fit(X, Y):
        assert_as_released(same, name)
    assert_as_released(model.fit(X, Y), name)


def test_a_released_pca_has_a_likelihood():
    assert load("PCA").score(X) == pytest.approx(decomposition.PCA(2).fit(X).score(X))


def test_a_quantized_image_opens():
    result = load("quantize")
    assert result.psnr == pytest.approx(RELEASED["quantize.psnr"])
    np.testing.assert_array_equal(result.to_image().convert("RGBA"), RELEASED["quantize.rgba"])


def test_a_new_palette_is_as_good_as_the_released_one():
    assert kmeanslab.quantize(RELEASED["image"], 5).psnr > RELEASED["quantize.psnr"] - 0.01
