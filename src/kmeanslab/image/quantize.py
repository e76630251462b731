"""`kmeanslab.quantize`: an image in at most k colours."""

import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from kmeanslab.arrays import as_rows, as_seed, check_unmasked
from kmeanslab.cluster.assign import assign
from kmeanslab.cluster.registry import is_count
from kmeanslab.errors import InputError
from kmeanslab.image import dither as dithering
from kmeanslab.image.palette import count_colours, find_palette, look_up, pack, unpack
from kmeanslab.io.images import Picture, as_picture, read_image
from kmeanslab.io.indexed import INDEXED_COLOURS, indexed_image, write_image
from kmeanslab.io.memory import require_memory

_STRIP_ROWS = 128


@dataclass
class Quantized:
    """An image in a few colours, as `quantize` returns it. `palette[indices]` is its RGB pixels.

    Attributes
    ----------
    palette : colours × 3, in sRGB as uint8
    indices : height × width, each pixel's row in the palette
    alpha : height × width, the input's opacity, or None if all of it is opaque
    error : the mean squared RGB distance from the input, with pixels weighted by their opacity
    """

    palette: np.ndarray
    indices: np.ndarray
    alpha: np.ndarray | None
    error: float

    @property
    def psnr(self) -> float:
        """The peak signal-to-noise ratio in decibels; infinite if nothing was lost."""
        return 10 * math.log10(3 * 255**2 / self.error) if self.error else math.inf

    def to_image(self) -> Image.Image:
        """A Pillow image: indexed if 256 entries hold its colours and opacities, else RGB(A)."""
        return indexed_image(self.palette, self.indices, self.alpha)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG, GIF, WebP, TIFF or BMP file, with no loss."""
        write_image(self.to_image(), path)


def quantize(
    image: str | os.PathLike[str] | Image.Image | np.ndarray | Picture,
    k: int = 256,
    *,
    dither: bool = False,
    random_state: Any = 0,
) -> Quantized:
    """Redraw an image in the k colours that leave the least squared error.

    An image that has no more than k colours loses nothing.

    Parameters
    ----------
    image : a file's path, a Pillow image, or a uint8 array of grey, RGB or RGBA pixels
    k : the most colours, up to 4,096
    dither : whether to use Floyd–Steinberg dithering, which turns bands into grain. Without it,
        each pixel takes its nearest colour.
    random_state : int, NumPy generator or None

    Returns
    -------
    Quantized : the palette, each pixel's index in it and the error. Its `save` writes a file.

    Examples
    --------
    >>> greys = np.array([[0, 10], [200, 210]], np.uint8)
    >>> result = quantize(greys, 2)
    >>> result.palette[result.indices][..., 0].tolist()
    [[5, 5], [205, 205]]
    """
    if not is_count(k):
        raise InputError(f"k must be a whole number from 1, not {k!r}.")
    rgb, alpha, _ = _as_picture(image)
    require_memory(4 * rgb.size, f"Quantising {rgb.size // 3:,} pixels")
    if alpha is not None and not alpha.any():
        return Quantized(np.zeros((1, 3), np.uint8), np.zeros(alpha.shape, np.uint8), alpha, 0.0)
    packed = pack(rgb.reshape(-1, 3))
    keys, weights = count_colours(packed, None if alpha is None else alpha.ravel())
    colours = unpack(keys)

    if len(colours) <= k:
        palette, labels, cost = colours, np.arange(len(colours)), 0.0
    elif k > dithering.MOST_COLOURS:
        raise InputError(f"k is {k}, past the limit of {dithering.MOST_COLOURS} colours.")
    else:
        if k == INDEXED_COLOURS and alpha is not None and np.all((alpha == 0) | (alpha == 255)):
            k -= 1  # an indexed file needs one entry for "transparent"
        palette = find_palette(colours, weights, k, as_seed(random_state))
        labels, cost = assign(as_rows(colours), palette, weights)

    index_type = np.min_scalar_type(len(palette) - 1)
    if dither and cost:
        indices = dithering.dither(rgb, alpha, palette).astype(index_type)
        cost = _squared_error(rgb, alpha, palette, indices)
    else:
        indices = look_up(packed, keys, labels.astype(index_type)).reshape(rgb.shape[:2])
    return Quantized(palette, indices, alpha, cost / float(weights.sum()))


def _as_picture(image: object) -> Picture:
    if isinstance(image, Picture):
        return image
    if isinstance(image, str | os.PathLike):
        return read_image(image)
    if isinstance(image, Image.Image):
        return as_picture(image)
    check_unmasked(image, "The image")
    array = np.asarray(image)
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))
    if array.dtype != np.uint8 or not shaped or not array.size:
        raise InputError(
            "An image array must be uint8, of shape (height, width) or (height, width, 3 or 4), "
            f"not {array.dtype} {array.shape}."
        )
    return Picture(array) if array.shape[2:] == (3,) else as_picture(Image.fromarray(array))


def _squared_error(
    rgb: np.ndarray, alpha: np.ndarray | None, palette: np.ndarray, indices: np.ndarray
) -> float:
    total = 0.0
    for top in range(0, len(rgb), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        gaps = palette[indices[rows]].astype(np.int32) - rgb[rows]
        squared = np.einsum("yxc,yxc->yx", gaps, gaps)
        total += float((squared if alpha is None else squared * (alpha[rows] / 255)).sum())
    return total
