"""Images in every mode read as a viewer shows them."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from kmeanslab.errors import InputError
from kmeanslab.io.images import read_image

RGB = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)
GREY = RGB[..., 0]


@pytest.fixture
def saved(tmp_path):
    def saved(image, name="i.png", **options):
        image.save(tmp_path / name, **options)
        return read_image(tmp_path / name)

    return saved


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (GREY, "i.png"),
        (GREY.astype(np.uint16) * 257, "i.png"),
        (GREY.astype(np.uint16) * 257, "i.tif"),
        (GREY.astype(np.uint16) * 257, "i.pgm"),
        (GREY.astype(np.float32) / 255, "i.tif"),
    ],
)
def test_greys_of_any_depth(saved, values, name):
    np.testing.assert_array_equal(saved(Image.fromarray(values), name).rgb, np.dstack([GREY] * 3))


def test_32_bit_greys_are_read_at_the_range_they_use(tmp_path):
    Image.fromarray(np.int32([[0, 100, 255]])).save(tmp_path / "i.tif")
    assert read_image(tmp_path / "i.tif").rgb[0, :, 0].tolist() == [0, 100, 255]


def test_cmyk_and_lab(saved):
    np.testing.assert_array_equal(saved(Image.fromarray(RGB).convert("CMYK"), "i.tif").rgb, RGB)
    colour = Image.new("RGB", (2, 2), (200, 120, 90))
    np.testing.assert_allclose(saved(colour.convert("LAB"), "i.tif").rgb, colour, atol=2)


def test_each_way_of_marking_transparency(saved):
    indexed = Image.fromarray(np.uint8([[0, 1, 2]]))
    indexed.putpalette(range(9))
    picture = saved(indexed, transparency=bytes([255, 0, 90]))
    assert picture.alpha.tolist() == [[255, 0, 90]]
    assert picture.pixels().tolist() == [[0, 1, 2], [6, 7, 8]]
    assert saved(indexed.convert("RGB"), transparency=(3, 4, 5)).alpha.tolist() == [[255, 0, 255]]
    deep = Image.fromarray(np.uint16([[5, 6, 60000]]))
    assert saved(deep, transparency=6).alpha.tolist() == [[255, 0, 255]]
    np.testing.assert_array_equal(saved(Image.fromarray(RGB[..., :2])).alpha, RGB[..., 1])
    assert saved(Image.fromarray(RGB).convert("RGBA")).alpha is None


@pytest.mark.parametrize("name", ["i.png", "i.tif", "i.webp"])
@pytest.mark.parametrize(
    ("orientation", "upright"), [(2, RGB[:, ::-1]), (6, np.rot90(RGB, -1)), (8, np.rot90(RGB))]
)
def test_exif_rotation(saved, name, orientation, upright):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = saved(Image.fromarray(RGB), name, exif=exif, lossless=True)
    np.testing.assert_array_equal(picture.rgb, upright)


def test_colour_profiles(saved):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image = Image.fromarray(RGB)
    np.testing.assert_array_equal(saved(image, icc_profile=srgb).rgb, RGB)
    np.testing.assert_array_equal(saved(image, icc_profile=b"broken").rgb, RGB)
    # The same profile with its red and blue primaries exchanged, and still called sRGB.
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    np.testing.assert_allclose(saved(image, icc_profile=swapped).rgb, RGB[..., ::-1], atol=1)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + header
        + struct.pack(">I", zlib.crc32(header))
        + b"\0\0\0\0IDAT"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an image"),
        (b"a,b\n1,2\n", "not an image"),
        (png_claiming(13_000, 13_000), "past the limit"),
        (png_claiming(90_000, 90_000), "past the limit"),
        (png_claiming(100, 100), "cut off"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "i.png").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_image(tmp_path / "i.png")


@pytest.mark.parametrize("name", ["i.png", "i.jpg", "i.gif", "i.webp", "i.tif", "i.bmp"])
def test_a_file_that_is_cut_off(tmp_path, name):
    path = tmp_path / name
    Image.fromarray(RGB).resize((200, 200)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=name):
        read_image(path)
