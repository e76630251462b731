"""Images in every mode read as a viewer shows them."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from kmeanslab.errors import InputError
from kmeanslab.io.images import as_picture, read_image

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


def grey_tiff(samples, width, bits, photometric=1, sample_format=1):
    tags = {256: width, 257: 1, 258: bits, 259: 1, 262: photometric, 273: 8, 278: 1}
    tags |= {279: len(samples), 339: sample_format}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    head = b"II*\0" + struct.pack("<I", 8 + len(samples))
    return head + samples + struct.pack("<H", len(tags)) + entries + bytes(4)


def png(samples, width, bits, colour_type=0, **chunks):
    header = struct.pack(">IIBBBBB", width, 1, bits, colour_type, 0, 0, 0)
    chunks = {"IHDR": header, **chunks, "IDAT": zlib.compress(b"\0" + samples), "IEND": b""}
    bodies = [name.encode() + data for name, data in chunks.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        for body in bodies
    )


@pytest.fixture(params=["path", "opened"])
def decoded(request, tmp_path):
    def decoded(content):
        (tmp_path / "image").write_bytes(content)
        if request.param == "path":
            return read_image(tmp_path / "image")
        with Image.open(tmp_path / "image") as image:
            return as_picture(image)

    return decoded


LINEAR = struct.pack(">I", 100_000)
SHADES = {
    "12 bits": (grey_tiff(bytes.fromhex("000555aaafff"), 4, 12), [0, 85, 170, 255]),
    "white is 0": (grey_tiff(struct.pack("<3H", 0, 21845, 65535), 3, 16, 0), [255, 170, 0]),
    "8-bit white is 0": (grey_tiff(bytes([0, 85]), 2, 8, 0), [255, 170]),
    "overshoot": (grey_tiff(struct.pack("<3f", -0.01, 0.2, 1.02), 3, 32, 1, 3), [0, 51, 255]),
    "float white is 0": (grey_tiff(struct.pack("<2f", 0, 0.2), 2, 32, 0, 3), [255, 204]),
    "12-bit PGM": (b"P5 2 1 4095 " + struct.pack(">2H", 1365, 4095), [85, 255]),
    # In sRGB, half of the light is 188, and 0.1% of it is 3.
    "linear": (png(bytes([0, 128, 255]), 3, 8, gAMA=LINEAR), [0, 188, 255]),
    "linear RGB": (png(bytes([128] * 3), 1, 8, 2, gAMA=LINEAR), [188]),
    "deep linear": (png(struct.pack(">2H", 66, 32800), 2, 16, gAMA=LINEAR), [3, 188]),
    "usual gamma": (png(bytes([9, 128]), 2, 8, gAMA=struct.pack(">I", 45455)), [9, 128]),
    "sRGB overrules": (png(bytes([128]), 1, 8, gAMA=LINEAR, sRGB=b"\0"), [128]),
}


@pytest.mark.parametrize("case", SHADES)
def test_depth_range_polarity_and_gamma(decoded, case):
    content, expected = SHADES[case]
    assert decoded(content).rgb[0, :, 1].tolist() == expected


@pytest.mark.parametrize(
    ("bits", "samples", "key"), [(1, 0x80, 1), (2, 0x70, 1), (4, 0xF3, 15), (4, 0x3F, 3)]
)
def test_a_transparent_grey_of_few_bits(decoded, bits, samples, key):
    picture = decoded(png(bytes([samples]), 2, bits, tRNS=struct.pack(">H", key)))
    assert picture.alpha.tolist() == [[0, 255]]


UNCLEAR = {
    "from 0 to 900": grey_tiff(struct.pack("<2f", 0, 900), 2, 32, 1, 3),
    "from 0 to 4095": grey_tiff(struct.pack("<2i", 0, 4095), 2, 32, 1, 2),
    "signed": grey_tiff(struct.pack("<2h", -900, 900), 2, 16, 1, 2),
    "16-bit RGB": png(bytes(range(6)), 1, 16, 2, tRNS=bytes(range(6))),
    "primaries": png(bytes(3), 1, 8, 2, cHRM=struct.pack(">8I", *[30_000] * 8)),
}


@pytest.mark.parametrize("message", UNCLEAR)
def test_what_cannot_be_shown_rightly_is_refused(decoded, message):
    with pytest.raises(InputError, match=message):
        decoded(UNCLEAR[message])


def test_a_pillow_without_avif_reads_the_other_formats(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "i.tga")
    code = "import sys; sys.modules['PIL._avif'] = None\n"
    code += "from kmeanslab.io.images import read_image; read_image(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, tmp_path / "i.tga"], check=True)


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
