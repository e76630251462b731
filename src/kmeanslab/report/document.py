"""What a report is made of. These are passive: `publish.py` turns them into files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.study.claims import Claim


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[], Drawing]
    answers: str = ""  # the paper's figure, such as "Paper A, Figure 3"


@dataclass(frozen=True)
class Table:
    """Its cells are text, numbers or `Interval`s. `columns.py` says how each column is shown."""

    name: str
    title: str
    caption: str
    frame: pd.DataFrame
    answers: str = ""
    folded: bool = False  # detail that the page shows only on a click
    headline: bool = False  # also shown in the digest of all studies


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Figure | Table | str]
    findings: list[str] = field(
        default_factory=list
    )  # for the top of the page; `names` in backticks
    claims: list[Claim] = field(default_factory=list)
    claimant: str = ""  # whose claims they are, such as "Paper A"


@dataclass(frozen=True)
class Provenance:
    settings: dict[str, Any]
    seeds: str
    sources: list[dict[str, Any]]  # each has a name, and may have url, sha256, licence and citation
    versions: dict[str, str]
    code: dict[str, str]  # a hash of the code behind each result


@dataclass(frozen=True)
class Report:
    title: str
    description: str
    facts: dict[str, str]
    sections: list[Section]
    provenance: Provenance
    cover: str = ""  # the figure that stands for the study; by default its first
