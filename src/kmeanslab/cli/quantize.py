"""`kmeanslab quantize`."""

import os
from pathlib import Path

import click

from kmeanslab.cli.console import say, showing_progress
from kmeanslab.cli.origin import origin_mark
from kmeanslab.errors import InputError
from kmeanslab.io.atomic import writing


@click.command("quantize")
@click.argument("image", type=click.Path(path_type=Path))
@click.option(
    "-k",
    "k",
    metavar="K",
    type=click.IntRange(1),
    default=256,
    show_default=True,
    help="The number of colours.",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .png, .gif, .webp, .tif or .bmp file.  [default: NAME-K.png]",
)
@click.option("--dither", is_flag=True, help="Trade bands for grain, by error diffusion.")
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="The random seed.")
@click.option("--force", is_flag=True, help="Replace IMAGE itself, or another image's result.")
def command(image: Path, k: int, out: Path | None, dither: bool, seed: int, force: bool) -> None:
    """Redraw IMAGE in the K colours that leave the least error."""
    from kmeanslab.io.images import read_image
    from kmeanslab.io.indexed import check_format, write_image

    origin = None if out else origin_mark(Path(), [image]).encode()
    out = out or Path(f"{image.stem}-{k}.png")
    check_format(out)
    if not force and out.exists() and image.exists() and out.samefile(image):
        raise InputError(f"{out} is the input. Choose another --out, or replace it with --force.")
    if not force and origin and out.exists() and origin not in out.read_bytes():
        raise InputError(
            f"{out} is there already, and is not known to come from {image}. "
            "Choose another --out, or replace it with --force."
        )
    with showing_progress():
        picture, size_before = read_image(image), image.stat().st_size

        from kmeanslab.image.quantize import quantize

        result = quantize(picture, k, dither=dither, random_state=seed)
        drawn = result.to_image()
        if origin:
            with writing(out) as partial:
                write_image(drawn, partial)
                _add_comment(partial, origin)
        else:
            write_image(drawn, out)

    if picture.frames > 1:
        say(f"{image.name} has {picture.frames} frames; only the first was read.")
    error = f"mean squared RGB error {result.error:.4g} (PSNR {result.psnr:.2f} dB)"
    colours = f"{len(result.palette):,} colour{'s' * (len(result.palette) > 1)}"
    say(f"{colours}, {error if result.error else 'error 0 (lossless)'}")
    size = out.stat().st_size
    say(
        f"Wrote {out}: {drawn.width} × {drawn.height}, "
        f"{'indexed' if drawn.mode == 'P' else drawn.mode}, "
        f"{size:,} bytes ({size / size_before:.0%} of the input's size)"
    )


def _add_comment(png: Path, comment: bytes) -> None:
    from PIL.PngImagePlugin import putchunk

    with png.open("r+b") as file:
        file.seek(-12, os.SEEK_END)  # before the empty chunk that ends every PNG
        putchunk(file, b"tEXt", b"Comment\0" + comment)
        putchunk(file, b"IEND")
