"""The ImageNet ResNet18's features of CIFAR-10's first training images."""

from pathlib import Path

import numpy as np

from kmeanslab.hints.features import image_features
from kmeanslab.io.atomic import writing
from kmeanslab.io.published import read_cifar10


def extract(output: str, downloads: list[str], images: int) -> None:
    pretrained, archive = downloads
    features = image_features(pretrained, read_cifar10(Path(archive), "train").X[:images])
    with writing(output) as draft:  # it outlives Snakemake's records, so it must be whole
        np.save(draft, features)
