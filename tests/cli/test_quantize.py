import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from kmeanslab import quantize
from kmeanslab.errors import InputError

PHOTO = np.ascontiguousarray(load_sample_image("china.jpg")[::4, ::4])


def squared(a, b):
    return ((np.asarray(a, float) - np.asarray(b, float)) ** 2).sum(axis=-1)


def with_alpha(alpha):
    return np.dstack([PHOTO, np.broadcast_to(np.uint8(alpha), PHOTO.shape[:2])])


@pytest.mark.parametrize("k", [1, 2, 16, 256, 300])
def test_each_pixel_takes_its_nearest_colour_and_beats_pillow(k):
    result = quantize(PHOTO, k)
    errors = squared(result.to_image().convert("RGB"), PHOTO)
    np.testing.assert_array_equal(errors, np.min([squared(PHOTO, c) for c in result.palette], 0))
    assert result.error == pytest.approx(errors.mean()) and len(result.palette) == k
    pillow = Image.fromarray(PHOTO).quantize(min(k, 256), dither=Image.Dither.NONE)
    assert result.error <= squared(pillow.convert("RGB"), PHOTO).mean()


@pytest.mark.parametrize("dither", [False, True])
@pytest.mark.parametrize("colours", [1, 7, 256, 5000])
def test_few_colours_are_kept_exactly(colours, dither):
    rng = np.random.default_rng(colours)
    image = rng.integers(256, size=(colours, 3), dtype=np.uint8)[
        rng.integers(colours, size=(70, 90))
    ]
    result = quantize(image, colours, dither=dither)
    np.testing.assert_array_equal(result.to_image().convert("RGB"), image)
    assert result.error == 0


def test_hidden_pixels_have_no_say():
    image = with_alpha(np.arange(PHOTO.shape[1]) // 80 * 255)
    image[:, :80, :3] = np.random.default_rng(0).integers(256, size=(len(image), 80, 3))
    np.testing.assert_array_equal(quantize(image, 8).palette, quantize(PHOTO[:, 80:], 8).palette)
    assert quantize(with_alpha(0), 8).to_image().convert("RGBA").getextrema()[3] == (0, 0)


@pytest.mark.parametrize(
    ("levels", "k", "out", "mode"),
    [
        (2, 256, "o.png", "P"),
        (4, 16, "o.png", "P"),
        (160, 16, "o.png", "RGBA"),
        (2, 16, "o.gif", "P"),
        (4, 16, "o.webp", "RGBA"),
        (4, 16, "o.tif", "RGBA"),
    ],
)
def test_alpha_is_kept(kmeanslab, levels, k, out, mode):
    image = with_alpha(np.resize(np.linspace(0, 255, levels), PHOTO.shape[1]))
    Image.fromarray(image).save("i.png")
    kmeanslab("quantize", "i.png", "-k", k, "--out", out)
    with Image.open(out) as written:
        assert written.mode == mode
        after = np.asarray(written.convert("RGBA"))
    np.testing.assert_array_equal(after[..., 3], image[..., 3])
    expected, visible = quantize(image, k), image[..., 3] > 0
    np.testing.assert_array_equal(after[visible, :3], expected.palette[expected.indices[visible]])


def test_dithering_keeps_the_local_mean():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (64, 1))
    plain, dithered = quantize(ramp, 4), quantize(ramp, 4, dither=True)

    def drift(result):
        grey = result.palette[result.indices, 0]
        return np.abs(grey.mean(axis=0) - ramp[0])[40:216].mean()

    assert drift(dithered) < drift(plain) / 4
    assert dithered.error == pytest.approx(
        squared(dithered.to_image().convert("RGB"), ramp[..., None]).mean()
    )


def test_the_command_reports_and_spares_its_input(kmeanslab):
    Image.fromarray(PHOTO).save("i.png")
    before = Path("i.png").read_bytes()
    printed = kmeanslab("quantize", "i.png", "-k", 16)
    with Image.open("i-16.png") as written:
        assert (
            written.mode == "P"
            and f"{squared(written.convert('RGB'), PHOTO).mean():.4g}" in printed
        )
    assert f"{Path('i-16.png').stat().st_size:,} bytes" in printed
    Path("link.png").symlink_to("i.png")
    for out, message in [
        ("./i.png", "is the input"),
        ("link.png", "is the input"),
        ("o.jpg", "JPEG"),
    ]:
        assert message in kmeanslab("quantize", "i.png", "--out", out, fails=True)
    assert Path("i.png").read_bytes() == before


@pytest.mark.parametrize(
    ("image", "k"), [(PHOTO, 0), (PHOTO, 2.5), (PHOTO / 255, 4), (PHOTO[:0], 4)]
)
def test_bad_arguments(image, k):
    with pytest.raises(InputError):
        quantize(image, k)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("more", [[], ["--dither"]])
def test_24_megapixels_take_under_a_gigabyte(tmp_path, more):
    large = np.array(Image.fromarray(load_sample_image("china.jpg")).resize((6000, 4000)))
    large ^= np.random.default_rng(0).integers(16, size=large.shape, dtype=np.uint8)  # grain
    Image.fromarray(large).save(tmp_path / "i.jpg", quality=95)
    code = (
        "from kmeanslab.cli import main; main(standalone_mode=False)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", code, "quantize", "i.jpg", "-k", "256", *more]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    print(printed.decode())
    assert 1024 * int(printed.split()[-1]) < 1e9


def test_the_default_output_never_replaces_another_images(kmeanslab):
    for name, colour in [("a.png", "red"), ("a.bmp", "blue")]:
        Image.new("RGB", (4, 4), colour).save(name)
    kmeanslab("quantize", "a.png", "-k", 2)
    kmeanslab("quantize", "a.png", "-k", 2, "--dither")
    assert "--force" in kmeanslab("quantize", "a.bmp", "-k", 2, fails=True)
    assert Image.open("a-2.png").convert("RGB").getpixel((0, 0)) == (255, 0, 0)
    kmeanslab("quantize", "a.bmp", "-k", 2, "--force")
    assert Image.open("a-2.png").convert("RGB").getpixel((0, 0)) == (0, 0, 255)
