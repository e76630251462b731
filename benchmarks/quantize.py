"""`kmeanslab.quantize` against Pillow and libimagequant, with no dithering.

All three run in this process on an image that is already decoded. The painting joins the
photographs that scikit-image and scikit-learn ship if KMEANSLAB_MIRROR is set.
"""

import os
from functools import partial

import imagequant
import numpy as np
from PIL import Image
from skimage import color, data, metrics
from sklearn.datasets import load_sample_image

from kmeanslab import quantize

from .shapes import mirrored
from .timing import best_time, header, row

METHODS = {
    "kmeanslab": lambda image, k: quantize(image, k).to_image(),
    "libimagequant": lambda image, k: imagequant.quantize_pil_image(
        image, dithering_level=0.0, max_colors=k
    ),
    # Median cut is Pillow's default, and the most exact of its own methods.
    "Pillow": lambda image, k: image.quantize(k, dither=Image.Dither.NONE),
}


def images():
    if "KMEANSLAB_MIRROR" in os.environ:
        yield "starry night", Image.open(mirrored("starry_night.jpg")).convert("RGB")
    for name in ("coffee", "astronaut", "chelsea", "rocket"):
        yield name, Image.fromarray(getattr(data, name)())
    for name in ("china", "flower"):
        yield name, Image.fromarray(load_sample_image(f"{name}.jpg"))


def measure(method, image, k):
    """Squared RGB error, CIEDE2000 colour difference, structural similarity and milliseconds."""
    seconds, result = best_time(partial(method, image, k), budget=0.6)
    before, after = np.asarray(image), np.asarray(result.convert("RGB"))
    return (
        ((before.astype(float) - after) ** 2).sum(axis=2).mean(),
        color.deltaE_ciede2000(color.rgb2lab(before), color.rgb2lab(after)).mean(),
        metrics.structural_similarity(before, after, channel_axis=2),
        1000 * seconds,
    )


def main():
    quantize(data.coffee(), 256)  # loads the kernels
    title = f"Colour quantisation: {' / '.join(METHODS)}"
    header(title, "image", "colours", "squared RGB error", "ΔE 2000", "SSIM", "milliseconds")
    for name, image in images():
        for k in (16, 256):
            scores = zip(*(measure(method, image, k) for method in METHODS.values()), strict=True)
            cells = [
                " / ".join(f"{value:.{digits}f}" for value in values)
                for values, digits in zip(scores, (1, 2, 3, 0), strict=True)
            ]
            row(name, k, *cells)
