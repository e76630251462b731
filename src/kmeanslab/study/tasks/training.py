"""Fine-tuning the ResNet18. It never sees a test image."""

from pathlib import Path

from kmeanslab.hints import resnet
from kmeanslab.io.published import read_cifar10


def train(output: Path, archive: Path, pretrained: Path, epochs: int, sample: int | None) -> None:
    images = read_cifar10(archive, "train")
    assert images.truth is not None
    X, classes = images.X[:sample], images.truth[:sample]
    resnet.train(X, classes, output, pretrained=pretrained, epochs=epochs)
