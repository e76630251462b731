"""The folder that `cluster` or `assign` writes to. No file in it is lost unasked."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from kmeanslab.cli.origin import origin_mark
from kmeanslab.errors import InputError
from kmeanslab.io.atomic import draft_of, writing
from kmeanslab.io.settings import COMPRESSIONS, ReadSettings

PARTS = "labels.parquet"
_TABLE = re.compile(r"(labels|centres|changes)\.(csv|xlsx|parquet)")
_WITHOUT_SUMMARY = ["labels.csv", "centres.csv", "report.html"]  # as the first release wrote them


def _holds_parts(path: Path) -> bool:
    """Whether it is a folder of labels with nothing else in it."""
    is_folder = path.name == PARTS and path.is_dir() and not path.is_symlink()
    return is_folder and all(re.fullmatch(r"part-\d+\.parquet", p.name) for p in path.iterdir())


def _remove(path: Path) -> None:
    if _holds_parts(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _writing_parts(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block succeeds."""
    with draft_of(path) as partial:
        partial.mkdir()
        if path.is_dir():
            shutil.copymode(path, partial)
        yield partial
        _remove(path)
        partial.rename(path)


class Folder:
    def __init__(
        self,
        command: str,
        out: Path | None,
        files: tuple[Path, ...],
        settings: ReadSettings,
        has_parts: bool = False,
    ) -> None:
        first = files[0].resolve() if files[0].is_dir() else files[0]
        stem = Path(first.stem).stem if first.suffix in COMPRESSIONS else first.stem
        self.command, self.title, self.is_chosen = command, first.name, out is not None
        self.path = out or Path(f"{stem}-{'clusters' if command == 'cluster' else 'assigned'}")
        self.origin = origin_mark(self.path, files, settings.sheet, settings.array)
        self.has_parts = has_parts  # whether `PARTS` is to be a folder
        self.stale: list[Path] = []

    def check(self, names: list[str], inputs: list[Path], force: bool) -> Path:
        """Stop before any work if writing would fail or lose data. Return a folder for scratch."""
        out = self.path
        existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise InputError(
                f"Cannot write to {out}: {existing} is not a folder that is open to writing."
            )

        def is_input(path: Path) -> bool:
            places = (place for source in inputs for place in (source, source.resolve().parent))
            return any(place.exists() and path.samefile(place) for place in places)

        taken = [out / name for name in names if (out / name).exists()]
        for path in taken:
            if path.is_dir() and not (self.has_parts and _holds_parts(path)):
                raise InputError(f"{path} is a folder. Choose another `out`.")
            if is_input(path):
                raise InputError(
                    f"{path} is an input, and would be overwritten. Choose another `out`."
                )
        page = (out / "report.html").read_bytes() if (out / "report.html").is_file() else b""
        ours = self._earlier_files(page)
        advice = "Choose another `out`, or replace it with `force`."
        if taken and not force:
            for path in (path for path in taken if path.name not in ours):
                raise InputError(f"{path} is there already, and not from this command. {advice}")
            if not self.is_chosen and self.origin.encode() not in page:
                raise InputError(
                    f"{out} holds a result that is not known to be this input's. {advice}"
                )
        tables = (out / name for name in ours if _TABLE.fullmatch(name) and name not in names)
        self.stale = [
            path for path in tables if (path.is_file() or _holds_parts(path)) and not is_input(path)
        ]
        return existing

    def _earlier_files(self, page: bytes) -> list[str]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            summary = json.loads((self.path / "summary.json").read_bytes())
            return list(map(str, summary["files"])) if summary["command"] == self.command else []
        is_ours = f'eyebrow">kmeanslab {self.command}<'.encode() in page
        return _WITHOUT_SUMMARY if is_ours else []

    @contextmanager
    def writing(self, names: list[str]) -> Iterator[dict[str, Path]]:
        """Yield where to write each file, by its stem. All replace the last run's, or none does."""

        def begin(name: str) -> Path:
            write = _writing_parts if self.has_parts and name == PARTS else writing
            return stack.enter_context(write(self.path / name))

        with ExitStack() as stack:
            yield {Path(name).stem: begin(name) for name in names}
        for path in self.stale:  # in another format, they would pass for this run's
            _remove(path)

    def describe(self, paths: dict[str, Path], page: str, summary: dict[str, Any]) -> None:
        """Write the page and the summary, with the marks by which a later run knows them."""
        marked = f"{page}\n<!-- {self.origin} -->\n"
        paths["report"].write_text(marked, encoding="utf-8", errors="replace")
        files = [stem + path.suffix for stem, path in paths.items()]
        paths["summary"].write_text(json.dumps(summary | {"files": files}, indent=1) + "\n")
