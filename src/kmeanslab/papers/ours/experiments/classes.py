"""Our method `guided`, at recovering the true classes from hints."""

from pathlib import Path

from kmeanslab.report import clustering
from kmeanslab.report.document import Report


def report(folder: Path) -> Report:
    return clustering.report(folder)
