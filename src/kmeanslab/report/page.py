"""Pages from the templates beside this file. It imports Jinja alone, for the command's sake."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **values: Any) -> str:
    """A self-contained page. Every value is escaped, so that users' text stays text."""
    environment = Environment(
        loader=PackageLoader("kmeanslab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def embedded(content: bytes, kind: str) -> str:
    """An image as an address that holds it, so that a page needs no other file."""
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
