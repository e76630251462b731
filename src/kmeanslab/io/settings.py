"""How to read a user's file. The command's options and the config's keys are made from this."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from kmeanslab.errors import InputError

MISSING_RULES = ("auto", "error", "drop", "mean", "median")
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
#: Any other extension is read as "text": a table with some delimiter.
FORMATS = {
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "npy": (".npy",),
    "npz": (".npz",),
    "sparse": (".mtx",),
    "image": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".ppm", ".avif"),
    "edges": (".edges", ".edgelist", ".graphml", ".gml", ".gexf"),
}
#: Where a setting names a file of labels instead of a column: FILE or FILE:COLUMN.
LABEL_FILE = re.compile(r"(?P<path>.+\.(?i:npy|csv|tsv|txt|xlsx|parquet|gz))(?::(?P<column>.+))?")
_COLUMNS = {"id", "truth", "hints", "features", "ignore", "missing", "missing_values"}
_COLUMNS |= {"categories", "date_format", "weights", "column_weights"}
_LAYOUT = {"decimal", "header", "skip_rows", "skip_footer"}
APPLICABLE = {
    "text": _COLUMNS | _LAYOUT | {"text", "delimiter", "encoding"},
    "excel": _COLUMNS | _LAYOUT | {"text", "sheet"},
    "parquet": _COLUMNS | {"text", "decimal", "skip_footer"},
    "npy": _COLUMNS,
    "npz": _COLUMNS | {"array"},
    "sparse": set(),
    "image": set(),
    "edges": {"delimiter", "encoding", "header", "skip_rows", "sheet"},
}
_HARMLESS = ("missing", "auto")  # it asks for nothing where there can be no gaps
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def _option(default: Any, value: str, help: str) -> Any:
    return field(default=default, metadata={"metavar": value, "help": help})


@dataclass(frozen=True)
class ReadSettings:
    """None means: tell from the file, and stop where it is ambiguous."""

    id: str | None = _option(None, "COLUMN", "The column that names each row.")
    truth: str | None = _option(None, "COLUMN", "True classes, used only to score the result.")
    hints: tuple[str, ...] = ()  # the command takes one, and says so itself
    features: tuple[str, ...] = _option(
        (), "COLUMNS", "Cluster on these, such as a,b or 'q*'.  [default: all measurements]"
    )
    ignore: tuple[str, ...] = _option((), "COLUMNS", "Don't cluster on these.")
    categories: bool = _option(False, "", "Cluster on categories and dates too.")
    text: str | None = _option(None, "COLUMN", "Cluster these documents, by TF-IDF and cosine.")
    weights: str | None = _option(None, "COLUMN", "How many rows each row stands for.")
    column_weights: tuple[str, ...] = _option(
        (), "NAME=X", "How many columns a column counts as, such as spend=2,age=0.5."
    )
    missing: str = _option(
        "error",
        "|".join(MISSING_RULES),
        "auto fills a few gaps, and leaves out mostly empty rows and columns.",
    )
    missing_values: tuple[str, ...] = _option(
        (), "TEXT", "A further spelling of missing, such as -999. May be repeated."
    )
    sheet: str | None = _option(None, "NAME", "The sheet of a workbook.")
    array: str | None = _option(None, "NAME", "The array of an .npz file.")
    delimiter: str | None = _option(None, "CHAR", "Between cells: a character, tab or space.")
    decimal: str | None = _option(None, "CHAR", "The decimal mark: . or ,")
    date_format: str | None = _option(None, "FORMAT", "Of dates, such as %d/%m/%Y.")
    encoding: str | None = _option(None, "NAME", "Of a text file, such as cp1251.")
    header: bool | None = _option(None, "", "Whether the first row holds headings.")
    skip_rows: int | None = _option(None, "N", "Lines above the table.")
    skip_footer: int | None = _option(None, "N", "Rows below its data.")

    def __post_init__(self) -> None:
        if self.missing not in MISSING_RULES:
            raise InputError(f"missing is {self.missing!r}; it accepts {', '.join(MISSING_RULES)}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal is {self.decimal!r}; it accepts '.' or ','.")
        if self.separator is not None and (
            len(self.separator) != 1 or not self.separator.isascii()
        ):
            raise InputError(
                f"delimiter is {self.delimiter!r}; it accepts one ASCII character, tab or space."
            )
        for name in ("skip_rows", "skip_footer"):
            if not 0 <= (getattr(self, name) or 0) < 2**31:
                raise InputError(f"{name} is {getattr(self, name)}; it accepts a count from 0.")
        for name in ("features", "categories", "column_weights"):
            if self.text is not None and getattr(self, name):
                raise InputError(f"`text` is clustered alone, so `{name}` does not apply.")
        self.weights_by_column()
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"encoding is {self.encoding!r}; it accepts names such as utf-8, cp1251, shift_jis."
            ) from None

    def check_for(self, kind: str) -> None:
        """Refuse a setting that files of this format would ignore."""
        for setting in fields(self):
            value = getattr(self, setting.name)
            given = value not in (setting.default, []) and (setting.name, value) != _HARMLESS
            if given and setting.name not in APPLICABLE[kind]:
                raise InputError(f"`{setting.name}` does not apply to {kind} files.")

    def weights_by_column(self) -> dict[str, float]:
        """`column_weights` as a number for each name or pattern."""
        found: dict[str, float] = {}
        for text in self.column_weights:
            pairs = re.findall(r"(.+?)=\s*(\d*\.?\d+(?:e-?\d\d?)?)\s*(?:,|$)", text)
            if not pairs or not re.search(r"=\s*[\d.e-]+\s*$", text) or re.search(r"=\s*-", text):
                raise InputError(
                    f"`column_weights` has {text!r}; it accepts a name and a number from 0, "
                    "such as spend=2."
                )
            found |= {name.strip(): float(weight) for name, weight in pairs}
        return found

    @property
    def separator(self) -> str | None:
        """The delimiter as a character."""
        return self.delimiter and _DELIMITER_NAMES.get(self.delimiter, self.delimiter)


def format_of(path: str | os.PathLike[str]) -> str:
    """A key of `FORMATS`, or "text", by the file's extension. A folder is "parquet"."""
    path = Path(path)
    if path.is_dir():
        return "parquet"
    suffix = Path(path.stem).suffix if path.suffix.lower() in COMPRESSIONS else path.suffix
    return next((name for name, known in FORMATS.items() if suffix.lower() in known), "text")


def parquet_parts(folder: Path) -> list[Path]:
    """The files that hold a Parquet folder's rows, in order: part.2 before part.10."""
    suffixes = FORMATS["parquet"]
    if folder.suffix.lower() in suffixes:  # Hive's parts have no extension
        suffixes += ("",)
    parts = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and path.is_file()
        and not any(re.match(r"\.|_[^=]*$", name) for name in path.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.as_posix()))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check that a file is there, and put its name before each complaint about it."""
    if path.is_dir() and not parquet_parts(path):
        raise InputError(f"{path} is a folder, not a file, and holds no Parquet files.")
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not os.access(path, os.R_OK):
        raise InputError(f"There is no permission to read {path}.")
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
