"""Fast, exact k-means and its relatives, with scikit-learn's interface."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command and the workflow's jobs don't pay for scikit-learn.
_HOMES = {
    "KMeans": "estimators.kmeans",
    "SoftKMeans": "estimators.soft",
    "LearningAugmentedKMeans": "estimators.augmented",
    "GuidedKMeans": "estimators.guided",
    "Segmenter": "segmenter",
    "PCA": "estimators.pca",
    "LinearAutoencoder": "estimators.autoencoder",
    "quantize": "image.quantize",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
