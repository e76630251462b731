"""Images as a viewer shows them: upright, 8-bit sRGB, with their transparency."""

import io
import os
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from kmeanslab.errors import InputError

MAX_PIXELS = 150_000_000
# Pillow reads more, but some of the rest (EPS) runs another program on the file.
# TGA comes last, as it has no signature.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "PPM", "JPEG2000", "ICO", "AVIF", "TGA")
_STRIP_ROWS = 256
_BITS, _PHOTOMETRIC, _COLOUR_MAP, _SAMPLE_FORMAT = 258, 262, 320, 339  # TIFF tags
_SRGB_CHROMATICITY = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # white, red, green, blue


class Picture(NamedTuple):
    rgb: np.ndarray  # (height, width, 3) uint8
    alpha: np.ndarray | None = None  # (height, width) uint8; None if every pixel is opaque
    frames: int = 1  # in the file; only the first is read

    def pixels(self) -> np.ndarray:
        """The colours that can be seen, one a row."""
        return self.rgb.reshape(-1, 3) if self.alpha is None else self.rgb[self.alpha > 0]


def read_image(path: str | os.PathLike[str]) -> Picture:
    path = Path(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # we have our own limit
            warnings.simplefilter("ignore", UserWarning)  # damaged metadata, which viewers ignore
            with Image.open(path, formats=_FORMATS) as image:
                frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
                return as_picture(image, in_place=True)._replace(frames=frames)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} is past the limit of {MAX_PIXELS:,} pixels.") from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{path.name} is not an image in a format that can be read: {', '.join(_FORMATS)}."
        ) from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path.name} is cut off or damaged: {error}.") from error


def as_picture(image: Image.Image, *, in_place: bool = False) -> Picture:
    """Apply an image's rotation and colour profile. `in_place` spares a copy, and may change it."""
    if image.width * image.height > MAX_PIXELS:
        raise InputError(
            f"{image.width} × {image.height} is past the limit of {MAX_PIXELS:,} pixels."
        )
    profile = image.info.get("icc_profile")
    # A copy forgets what the file said of its samples, so ask first.
    levels, key, gamma = _levels(image), _colour_key(image), _gamma(image)
    image = image if in_place else image.copy()
    ImageOps.exif_transpose(image, in_place=True)
    if key is not None:
        image.info["transparency"] = key
    if levels:
        image, gamma = _to_eight_bits(image, *levels, gamma), None
    alpha = None
    if image.has_transparency_data:
        image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    rgb = _to_array(_to_srgb(image, profile))
    if gamma:
        rgb = _encode(np.arange(256) / 255, gamma)[rgb]
    return Picture(rgb, None if alpha is None or alpha.min() == 255 else alpha)


def _levels(image: Image.Image) -> tuple[float, float] | None:
    """The values of black and white in deep greys, which Pillow hands over as they are stored."""
    tags = getattr(image, "tag_v2", {})
    bits, is_signed = tags.get(_BITS, (0,))[0], 2 in tags.get(_SAMPLE_FORMAT, ())
    if is_signed and bits < 32:
        raise InputError("its samples are signed, so they set no black. Save them unsigned.")
    if 0 < max(tags.get(_COLOUR_MAP, (0,))) < 256:
        raise InputError("its palette has 8 bits where TIFF has 16. Save it as a PNG file.")
    if image.mode.startswith("I;16") or (image.mode == "I" and image.format == "PPM"):
        white = 2 ** (bits or 16) - 1
    elif image.mode in ("I", "F"):
        # Floats run from 0 to 1, and a filter may overshoot a little.
        white, slack = (1, 0.5) if image.mode == "F" else (255, 0)
        low, high = (values := np.asarray(image.copy())).min(), values.max()
        if not (low >= -slack and high <= white + slack):
            raise InputError(
                f"its 32-bit values run from {low:g} to {high:g}, so it is unclear which is white. "
                f"Scale them to run from 0 to {white}, or save them in 8 or 16 bits."
            )
    else:
        return None
    return (white, 0) if tags.get(_PHOTOMETRIC) == 0 else (0, white)


def _colour_key(image: Image.Image) -> int | None:
    """A PNG's transparent grey, where Pillow stretches the pixels to 8 bits but not this value."""
    key = image.info.get("transparency")
    if key is None or image.format != "PNG" or not (tiles := getattr(image, "tile", None)):
        return None
    if (stored := tiles[0][3]) == "RGB;16B":  # Pillow drops the bits that tell the colours apart
        raise InputError("a transparent colour in 16-bit RGB cannot be read. Save it with alpha.")
    white = {"1": 1, "L;2": 3, "L;4": 15}.get(stored)
    return key * 255 // white if white and key <= white else None


def _gamma(image: Image.Image) -> float | None:
    """A PNG's gamma, unless it is sRGB's or a colour profile overrules it."""
    info = image.info
    if info.get("icc_profile") or "srgb" in info:
        return None
    stated = info.get("chromaticity", _SRGB_CHROMATICITY)
    if any(abs(a - b) > 0.02 for a, b in zip(stated, _SRGB_CHROMATICITY, strict=False)):
        raise InputError(
            "its primaries are not sRGB's, and it has no ICC profile. Save it as sRGB."
        )
    gamma = info.get("gamma")
    return gamma if isinstance(gamma, float) and gamma > 0 and abs(2.2 * gamma - 1) > 0.05 else None


def _encode(shades: np.ndarray, gamma: float | None) -> np.ndarray:
    """8-bit sRGB from shades between 0 and 1."""
    if gamma:
        light = shades ** (1 / gamma)
        shades = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (255 * shades).round().astype(np.uint8)


def _to_eight_bits(
    image: Image.Image, black: float, white: float, gamma: float | None
) -> Image.Image:
    """Scale deep greys to 0..255; Pillow's own conversion would clip them to white."""
    values = np.asarray(image)
    shades = (values.astype(np.float32) - black) / (white - black)
    grey = Image.fromarray(_encode(shades.clip(0, 1, out=shades), gamma))
    if (hidden := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != hidden).convert("L"))
    return grey


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    srgb = ImageCms.createProfile("sRGB")
    if image.mode == "LAB":
        transform = ImageCms.buildTransform(ImageCms.createProfile("LAB"), srgb, "LAB", "RGB")
        return transform.apply(image)
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            mode = {"GRAY": "L", "CMYK": "CMYK"}.get(source.profile.xcolor_space.strip(), "RGB")
            transform = ImageCms.buildTransform(source, srgb, mode, "RGB")
            if mode != "RGB" or _changes_colours(transform):
                return transform.apply(image if image.mode == mode else image.convert(mode))
        except OSError, ImageCms.PyCMSError:
            pass  # a viewer ignores a broken profile too
    return image


def _changes_colours(transform: ImageCms.ImageCmsTransform) -> bool:
    """The many sRGB profiles differ by rounding alone, which must not shift exact colours."""
    probe = np.moveaxis(np.mgrid[0:256:17, 0:256:17, 0:256:17], 0, -1).reshape(64, 64, 3)
    return bool(np.abs(transform.apply(Image.fromarray(probe.astype(np.uint8))) - probe).max() > 2)


def _to_array(image: Image.Image) -> np.ndarray:
    """RGB values, taken in strips: at once, Pillow would hold two more copies of the image."""
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP_ROWS):
        strip = image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
        rgb[top : top + _STRIP_ROWS] = np.asarray(strip.convert("RGB"))
    return rgb
