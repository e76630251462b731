"""Pages from the templates beside this file. It imports Jinja alone, for the command's sake."""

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
