"""The ResNet18's opinion of each image."""

import numpy as np

from kmeanslab.hints import resnet


def classify(output: str, images: np.ndarray, weights: str, classes: int, gpu: bool) -> None:
    np.save(output, resnet.predict(weights, images, classes, gpu=gpu))
