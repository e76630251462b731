"""Pickles of fitted objects, with their outputs. Run it only with the release (commit 2ec2882)."""

import pickle
from pathlib import Path

import numpy as np

import kmeanslab

HERE = Path(__file__).parent
METHODS = ("predict", "predict_proba", "predict_names", "transform", "score")

rng = np.random.default_rng(0)
X = rng.normal(0, 5, (3, 4))[np.arange(45) % 3] + rng.normal(size=(45, 4))
y = np.array(["gold", "silver", "bronze"])[np.arange(45) % 3]
y[:2] = "bronze"
image = rng.integers(256, size=(8, 12, 4), dtype=np.uint8)
outputs = {"X": X, "y": y, "image": image}

for name in "KMeans", "SoftKMeans", "LearningAugmentedKMeans", "PCA", "LinearAutoencoder":
    settings = {} if name == "PCA" else {"random_state": 0}
    model = getattr(kmeanslab, name)(3 if "Means" in name else 2, **settings).fit(X, y)
    (HERE / f"{name}.pickle").write_bytes(pickle.dumps(model))
    for method in METHODS:
        if hasattr(model, method):
            output = np.asarray(getattr(model, method)(X))
            outputs[f"{name}.{method}"] = output.astype(str) if output.dtype == object else output

result = kmeanslab.quantize(image, 5)
(HERE / "quantize.pickle").write_bytes(pickle.dumps(result))
outputs |= {"quantize.psnr": result.psnr, "quantize.rgba": result.to_image().convert("RGBA")}
np.savez_compressed(HERE / "outputs.npz", **outputs)
