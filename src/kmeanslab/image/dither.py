"""Floyd–Steinberg dithering: each pixel's error is passed on to the neighbours not yet drawn."""

import numpy as np

from kmeanslab.kernels.jit import kernel

MOST_COLOURS = 1 << 12  # a colour's number shares 31 bits with an 18-bit squared distance


def dither(rgb: np.ndarray, alpha: np.ndarray | None, palette: np.ndarray) -> np.ndarray:
    """Each pixel's place in the palette. Hidden pixels neither take nor pass on any error."""
    indices = np.zeros(rgb.shape[:2], np.uint16)
    hidden = np.zeros((0, 0), bool) if alpha is None else alpha == 0
    errors = np.zeros((2, rgb.shape[1] + 2, 3), np.float32)
    channels = np.ascontiguousarray(palette.T, np.int32)
    _diffuse(np.array(rgb, order="C"), hidden, channels, errors, np.empty(3, np.int32), indices)
    return indices


@kernel
def _diffuse(
    rgb: np.ndarray,
    hidden: np.ndarray,
    palette: np.ndarray,
    errors: np.ndarray,
    wanted: np.ndarray,
    indices: np.ndarray,
) -> None:
    height, width = indices.shape
    for y in range(height):
        here, below = errors[y % 2], errors[1 - y % 2]
        below[:] = 0
        step = -1 if y % 2 else 1  # back and forth, so that errors don't drift to one side
        for x in range(width - 1 if y % 2 else 0, -1 if y % 2 else width, step):
            if len(hidden) and hidden[y, x]:
                continue
            for c in range(3):
                wanted[c] = min(max(rgb[y, x, c] + here[x + 1, c], 0.0), 255.0) + 0.5
            red, green, blue = wanted[0], wanted[1], wanted[2]
            best = np.int32(2**31 - 1)
            for j in range(palette.shape[1]):
                r, g, b = palette[0, j] - red, palette[1, j] - green, palette[2, j] - blue
                best = min(best, np.int32((r * r + g * g + b * b) * MOST_COLOURS + j))
            indices[y, x] = chosen = best % MOST_COLOURS
            for c in range(3):
                error = (wanted[c] - palette[c, chosen]) / 16
                here[x + 1 + step, c] += 7 * error
                below[x + 1 - step, c] += 3 * error
                below[x + 1, c] += 5 * error
                below[x + 1 + step, c] += error
