"""The parts that all settings are built from."""

import difflib
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

#: Names become folders and Snakemake targets.
NAME = r"[^\W_][\w+-]{0,79}"


def not_among(word: object, accepted: Iterable[str], what: str) -> str:
    """The complaint about an unknown word, with the nearest known one."""
    accepted = list(accepted)
    close = difflib.get_close_matches(str(word).lower(), accepted, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return f"there is no {what} {word!r}.{guess} It accepts: {', '.join(accepted) or 'nothing'}."


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        for key in entry:
            if key not in cls.model_fields:
                raise ValueError(not_among(key, cls.model_fields, "setting"))
        # A key with nothing after its colon means the default.
        return {key: value for key, value in entry.items() if value is not None}


def check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError(
            f"{name!r} can't be a name. It accepts up to 80 letters, digits and _ + -, "
            "beginning with a letter or digit."
        )
    return name


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def distinct[T](values: list[T]) -> list[T]:
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"{value!r} is listed twice.")
    return values


def near_config(path: str | Path, info: ValidationInfo) -> Path:
    """Where a user's file is, or should be. The validation's context lists the configs' folders."""
    places = [Path(folder, Path(path).expanduser()) for folder in info.context or ["."]]
    return next(filter(Path.exists, places), places[0])


def beside_config(path: str, info: ValidationInfo) -> str:
    found = near_config(path, info)
    if not found.exists():
        raise ValueError(f"there is no file {found}. Paths are relative to the config file.")
    return str(found)


def _locate(code: str, info: ValidationInfo) -> str:
    """Spell a class or a function as `file.py:Name` or `module:Name`, without importing it."""
    match = re.fullmatch(r"(.+\.py):(\w+)", code) or re.fullmatch(r"(\w+(?:\.\w+)*)[.:](\w+)", code)
    if not match or code.endswith(".py"):
        raise ValueError(f"it accepts package.module.Name or file.py:Name, not {code!r}.")
    home, name = match.groups()
    if home.endswith(".py"):
        return f"{beside_config(home, info)}:{name}"
    beside = near_config(Path(*home.split(".")).with_suffix(".py"), info)
    if beside.is_file():
        return f"{beside}:{name}"
    package = home.partition(".")[0]
    if find_spec(package) is None:
        raise ValueError(f"{code} needs {package}: it is not installed, nor is {beside} a file.")
    return f"{home}:{name}"


type UserCode = Annotated[str, AfterValidator(_locate)]
type Name = Annotated[str, AfterValidator(check_name)]
type UserFile = Annotated[str, AfterValidator(beside_config)]
#: A list, or a single value standing for a list of one.
type Several[T] = Annotated[list[T], BeforeValidator(as_list), AfterValidator(distinct)]
type AtLeastOne[T] = Annotated[Several[T], Field(min_length=1)]
