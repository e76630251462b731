"""Pages from the templates beside this file. It imports Jinja alone, for the command's sake."""

import re
from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def render(template: str, **values: Any) -> str:
    """A self-contained page. Every value is escaped, so that users' text stays text."""
    environment = Environment(
        loader=PackageLoader("kmeanslab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["sentence"] = _sentence
    return environment.get_template(template).render(values)


def _sentence(text: str) -> Markup:
    """Escaped text whose `names` are set as code, and whose equations stay on one line."""
    safe = str(escape(text.replace(" = ", "\u00a0=\u00a0")))
    return Markup(re.sub(r"`([\w.+-]+)`", r"<code>\1</code>", safe))


def embedded(content: bytes, kind: str) -> str:
    """An image as an address that holds it, so that a page needs no other file."""
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
