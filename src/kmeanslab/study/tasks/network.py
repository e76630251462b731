"""The ResNet18's opinion of each image."""

from pathlib import Path

import numpy as np

from kmeanslab.hints import resnet
from kmeanslab.study.store import Prepared


def classify(output: Path, data: Path, weights: Path, classes: int) -> None:
    np.save(output, resnet.predict(weights, Prepared(data).rows, classes))
