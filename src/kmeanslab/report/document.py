"""What a report is made of. These are passive: `publish.py` turns them into files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.report.columns import Column
from kmeanslab.study.claims import Claim


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[], Drawing]
    answers: str = ""  # the paper's figure, such as "Paper A, Figure 3"
    draw_narrow: Callable[[], Drawing] | None = None  # for a phone, if stacking panels won't do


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
    columns: dict[str, Column] = field(default_factory=dict)  # where `columns.py` cannot know
    bold: pd.DataFrame | None = None  # true for the cells to stress, in some of the columns


class Claimant(NamedTuple):
    name: str = ""  # such as "Paper A"
    citation: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Figure | Table | str]
    #: For the top of the page, with `names` in backticks.
    findings: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    claimant: Claimant = field(default_factory=Claimant)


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
    methods: dict[str, str] = field(default_factory=dict)  # a sentence for each algorithm
