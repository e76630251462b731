"""A ResNet18 as a predictor: ImageNet's weights, fine-tuned on small colour images.

PyTorch is the extra `resnet`, so it is imported only inside the functions that need it.
"""

import logging
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.errors import InputError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
# The network halves an image five times, so 32 pixels would leave its last stage a single one.
SIDE = 96
BATCH_SIZE = 128
HEAD = ("fc.weight", "fc.bias")

log = logging.getLogger(__name__)


def require_extra() -> None:
    """Say what to install if PyTorch or timm is missing. It imports neither, so it is instant."""
    missing = [name for name in ("torch", "timm") if find_spec(name) is None]
    if missing:
        raise InputError(
            f"The resnet18 predictor needs {' and '.join(missing)}. "
            "In a clone, `make papers` or `pip install '.[resnet]'` installs the extra `resnet`; "
            "elsewhere, run `pip install torch timm`."
        )


def train(
    images: np.ndarray,
    classes: np.ndarray,
    out: str | Path,
    *,
    pretrained: str | Path,
    gpu: bool,
    epochs: int = 2,
    seed: int = 0,
) -> None:
    """Fine-tune the `pretrained` weights, and save the result to `out` as safetensors.

    `images` is uint8, (n, 3, height, width) or CIFAR-10's flat (n, 3072). `classes` counts from 0.
    With `gpu`, it runs on one where there is one. Progress goes to this module's logger.
    """
    require_extra()
    import torch
    from safetensors.torch import save_file

    images = _as_planes(images)
    if len(classes) != len(images):
        raise InputError(f"There are {len(images)} images but {len(classes)} classes.")
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = _load(pretrained, gpu, new_head=int(np.max(classes)) + 1).train()
    device = next(network.parameters()).device
    # Mixed precision halves the time where the processor has instructions for it, and only there.
    has_bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    # Batches of equal size: batch normalisation cannot learn from a last one of a single image.
    batches = -(-len(images) // BATCH_SIZE)
    steps = epochs * batches
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, max_lr=2e-3, total_steps=steps, pct_start=0.15
    )
    log.info("Training on %d images for %d steps on %s", len(images), steps, device)
    start = time.monotonic()
    order = (
        rows
        for _ in range(epochs)
        for rows in np.array_split(rng.permutation(len(images)), batches)
    )
    for step, rows in enumerate(order, start=1):
        batch = images[rows]
        mirrored = rng.random(len(rows)) < 0.5
        batch[mirrored] = batch[mirrored, :, :, ::-1]
        targets = torch.as_tensor(classes[rows], dtype=torch.long, device=device)
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            scores = network(_as_input(batch, device))
        loss = torch.nn.functional.cross_entropy(scores.float(), targets, label_smoothing=0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 10 == 0 or step in (1, steps):
            left = (time.monotonic() - start) / step * (steps - step) / 60
            log.info("step %d of %d: loss %.3f, %.0f min left", step, steps, loss.item(), left)
    save_file({name: value.cpu().contiguous() for name, value in network.state_dict().items()}, out)


def predict(
    weights: str | Path, images: np.ndarray, n_classes: int = 10, *, gpu: bool
) -> np.ndarray:
    """Each image's probability of each class, (n, n_classes), from weights that `train` saved."""
    require_extra()
    import torch

    images = _as_planes(images)
    network = _load(weights, gpu, n_classes=n_classes).eval()
    device = next(network.parameters()).device
    probabilities = np.empty((len(images), n_classes))
    with torch.inference_mode():
        for first in range(0, len(images), BATCH_SIZE):
            rows = slice(first, first + BATCH_SIZE)
            scores = network(_as_input(images[rows], device))
            probabilities[rows] = scores.softmax(dim=1).cpu().numpy()
    return probabilities


def _as_planes(images: np.ndarray) -> np.ndarray:
    if images.ndim == 2 and images.shape[1] == 3 * 32 * 32:
        images = images.reshape(-1, 3, 32, 32)
    if images.ndim != 4 or images.shape[1] != 3 or images.dtype != np.uint8:
        raise InputError(
            "The resnet18 predictor takes 8-bit colour images, as (n, 3, height, width) or "
            f"(n, 3072), but got {images.dtype} of shape {images.shape}."
        )
    return images


def _as_input(images: np.ndarray, device: Any) -> Any:
    import torch

    mean, deviation = (
        torch.tensor(values, device=device).view(1, 3, 1, 1)
        for values in (IMAGENET_MEAN, IMAGENET_DEVIATION)
    )
    scaled = (torch.tensor(images, device=device) / 255 - mean) / deviation
    enlarged = torch.nn.functional.interpolate(scaled, size=(SIDE, SIDE), mode="bilinear")
    return enlarged.contiguous(memory_format=torch.channels_last)


def _load(path: str | Path, gpu: bool, *, n_classes: int = 0, new_head: int = 0) -> Any:
    """The network in `path`, with its own head or a new one."""
    import timm
    import torch
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        saved = load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} cannot be read as safetensors weights: {error}") from error
    network: Any = timm.create_model("resnet18", num_classes=new_head or n_classes)
    wanted = network.state_dict()
    if new_head:
        saved |= {name: wanted[name] for name in HEAD}
    for name in sorted(wanted.keys() | saved.keys()):
        has, needs = (
            f"shape {tuple(state[name].shape)}" if name in state else "nothing"
            for state in (saved, wanted)
        )
        if has != needs:
            raise InputError(
                f"{path} does not fit a ResNet18 with {new_head or n_classes} classes: "
                f"for `{name}` the file has {has}, and the network takes {needs}."
            )
    network.load_state_dict(saved)
    return network.to(_device(gpu), memory_format=torch.channels_last)


def _device(gpu: bool) -> Any:
    import torch

    found = torch.accelerator.current_accelerator(check_available=True) if gpu else None
    return found or torch.device("cpu")
