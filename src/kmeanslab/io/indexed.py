"""Write images of few colours, in formats that keep each colour exactly."""

import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing

INDEXED_COLOURS = 256
_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {},
    ".gif": {},
    ".webp": {"lossless": True},
    ".tif": {"compression": "tiff_adobe_deflate"},
    ".tiff": {"compression": "tiff_adobe_deflate"},
    ".bmp": {},
}


def indexed_image(
    palette: np.ndarray, indices: np.ndarray, alpha: np.ndarray | None
) -> Image.Image:
    """In mode P if the pairs of colour and opacity fit into a palette, else in RGB or RGBA."""
    if alpha is not None and len(palette) <= INDEXED_COLOURS:
        pairs = (indices * (alpha > 0)).astype(np.uint16) << 8 | alpha
        present = np.zeros(1 << 16, bool)
        present[pairs] = True
        if len(entries := np.flatnonzero(present)) <= INDEXED_COLOURS:
            image = Image.fromarray((np.cumsum(present) - 1).astype(np.uint8)[pairs])
            image.putpalette(palette[entries >> 8].tobytes())
            image.info["transparency"] = (entries & 255).astype(np.uint8).tobytes()
            return image
    if len(palette) <= INDEXED_COLOURS:
        image = Image.fromarray(indices)
        image.putpalette(palette.tobytes())
    else:
        image = Image.fromarray(palette[indices])
    if alpha is not None:
        image = image.convert("RGBA")
        image.putalpha(Image.fromarray(alpha))
    return image


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _OPTIONS:
        raise InputError(
            f"{path.name} must end in one of {', '.join(_OPTIONS)}: "
            "formats such as JPEG would change the colours again."
        )


def write_image(image: Image.Image, path: str | os.PathLike[str]) -> None:
    path = Path(path)
    check_format(path)
    suffix = path.suffix.lower()
    options = _OPTIONS[suffix]
    opacities = image.info.get("transparency", b"")
    if suffix == ".gif":
        if image.mode != "P" or set(opacities) - {0, 255}:
            raise InputError(
                "GIF holds 256 colours at most, and no partial transparency. Use .png."
            )
        if opacities:
            options = {"transparency": opacities.index(0)}
    elif suffix == ".bmp" and image.has_transparency_data:
        raise InputError("BMP would lose the transparency. Use .png.")
    elif suffix != ".png" and opacities:
        image = image.convert("RGBA")
    with writing(path) as partial:
        try:
            image.save(partial, **options)
        except (ValueError, struct.error) as error:  # each format has a largest width and height
            raise InputError(f"{path.name} cannot hold this image ({error}). Use .png.") from error
