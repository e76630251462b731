"""A YAML file as plain values, read so that nothing a user typed is changed or lost in silence."""

import re
from pathlib import Path
from typing import Any

import yaml

from kmeanslab.errors import InputError
from kmeanslab.io.settings import reading
from kmeanslab.io.text import read_text

# YAML 1.1 would take the column `no` for false, 010 for 8 and 1e-4 for text.
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?((\.[0-9]+|[0-9]+\.[0-9]*)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{pattern})$"))
            for kind, pattern in _PLAIN_SCALARS.items()
        ]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1} sets {key.value} a second time.")
            seen.add(str(key.value))
        return node


def read_document(path: Path) -> dict[str, Any]:
    with reading(path):
        text = read_text(path, None, []).decode()
        try:
            document = yaml.load(text, _Loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = _advice(text, error)
            raise InputError(f"line {line} is not valid YAML: {error.problem}.{advice}") from None
        except yaml.YAMLError as error:
            raise InputError(f"it is not valid YAML: {error}") from None
        if not isinstance(document, dict | None):
            raise InputError("it must hold `key: value` settings, such as `studies:`.")
        return document or {}


def _advice(text: str, error: yaml.YAMLError) -> str:
    """Name a cause that an editor doesn't show."""
    if "'\\t'" in str(error):
        return " Indent with spaces, not tabs."
    for number, line in enumerate(text.splitlines(), 1):
        if re.match(r"[^#]*?(^ *|[:-])\N{NO-BREAK SPACE}", line):
            return f" Line {number} has a no-break space; type a plain one."
    return ""


def with_types(value: Any) -> Any:
    """Snakemake hands over the values of `--config` as text; read them as the file would."""
    if isinstance(value, dict):
        return {key: with_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_types(item) for item in value]
    if isinstance(value, str) and re.fullmatch("|".join(_PLAIN_SCALARS.values()), value):
        return yaml.load(value, _Loader)
    return value
