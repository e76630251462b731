"""Fine-tuning the ResNet18. It never sees a test image."""

from pathlib import Path

from kmeanslab.hints import resnet
from kmeanslab.io.atomic import writing
from kmeanslab.io.published import read_cifar10


def train(
    output: str, downloads: list[str], paths: list[str], epochs: int, sample: int | None, gpu: bool
) -> None:
    pretrained, archive = *downloads, *paths
    images = read_cifar10(Path(archive), "train")
    assert images.truth is not None
    X, classes = images.X[:sample], images.truth[:sample]
    with writing(output) as draft:  # it outlives Snakemake's records, so it must be whole
        resnet.train(X, classes, draft, pretrained=pretrained, epochs=epochs, gpu=gpu)
