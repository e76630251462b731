"""Paper B on the particle physics data."""

from functools import partial
from pathlib import Path

from kmeanslab.papers.paper_b.claims import PCA
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment, sections
from kmeanslab.report import clustering
from kmeanslab.report.document import Report


def report(folder: Path) -> Report:
    curves = [Counterpart(10, 10, ("none",)), Counterpart(11, 10, (PCA,))]
    note = " In raw PHY the codes for missing values pile the rows onto a few places."
    experiment = Experiment((3, 4), curves, note=note)
    return clustering.report(folder, partial(sections, experiment), cover="figure_10")
