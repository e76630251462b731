"""kmeanslab init: a config.yaml to start from."""

from pathlib import Path

import click

from kmeanslab.errors import InputError

_TEMPLATE = Path(__file__).with_name("starter.yaml")


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a commented config.yaml into FOLDER, which is made if need be."""
    path = folder / "config.yaml"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(_TEMPLATE.read_bytes())
    except FileExistsError:
        raise InputError(f"{path} exists already, and was left as it is.") from None
    click.echo(f"Wrote {path}. Edit it, then type `kmeanslab run` in that folder.")
