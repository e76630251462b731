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
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "PPM", "AVIF", "JPEG2000", "TGA", "ICO")
_STRIP_ROWS = 256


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
    image = image if in_place else image.copy()
    ImageOps.exif_transpose(image, in_place=True)
    image = _to_eight_bits(image)
    alpha = None
    if image.has_transparency_data:
        image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    rgb = _to_array(_to_srgb(image, profile))
    return Picture(rgb, None if alpha is None or alpha.min() == 255 else alpha)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep greys to 0..255; Pillow's own conversion would clip them to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    # Only 16 bits have a fixed range; Pillow opens those of PGM files as 32.
    fixed = image.mode.startswith("I;16") or (image.format == "PPM" and image.mode == "I")
    top = np.nanmax(values)
    white = next((w for w in ((65535,) if fixed else (1, 255, 65535)) if top <= w), top)
    scaled = np.nan_to_num(values.astype(np.float32) * np.float32(255 / white), copy=False)
    grey = Image.fromarray(scaled.clip(0, 255).round().astype(np.uint8))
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
        except (OSError, ImageCms.PyCMSError):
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
