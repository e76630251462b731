"""Images as rows of features, from the ImageNet ResNet18 as it was published."""

from pathlib import Path

import numpy as np

from . import resnet

SIDE = 160
IMAGENET_CLASSES = 1000
BATCH_SIZE = 32


def image_features(weights: str | Path, images: np.ndarray, *, gpu: bool = False) -> np.ndarray:
    """Each image's 512 pooled features, as a float32 row of length 1.

    `images` is uint8, (n, 3, height, width) or CIFAR-10's flat (n, 3072). `weights` is a
    safetensors file. With `gpu`, the network runs on a GPU where there is one.
    """
    resnet.require_extra()
    import torch
    from torch.nn.functional import interpolate, normalize

    images = resnet._as_planes(images)
    network = resnet._load(weights, gpu, n_classes=IMAGENET_CLASSES).eval()
    device = next(network.parameters()).device
    network.reset_classifier(0)
    mean, deviation = (
        torch.tensor(values, device=device).view(1, 3, 1, 1)
        for values in (resnet.IMAGENET_MEAN, resnet.IMAGENET_DEVIATION)
    )
    features = np.empty((len(images), network.num_features), np.float32)
    with torch.inference_mode():
        for first in range(0, len(images), BATCH_SIZE):
            rows = slice(first, first + BATCH_SIZE)
            scaled = (torch.tensor(images[rows], device=device) / 255 - mean) / deviation
            batch = interpolate(scaled, size=(SIDE, SIDE), mode="bilinear")
            pooled = network(batch.contiguous(memory_format=torch.channels_last))
            features[rows] = normalize(pooled).cpu().numpy()
    return features
