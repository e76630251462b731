"""Paper B on the particle physics data."""

from pathlib import Path

from kmeanslab.papers.paper_b import figures
from kmeanslab.papers.paper_b.claims import PCA
from kmeanslab.papers.paper_b.figures import Counterpart, Experiment
from kmeanslab.report.document import Report


def report(folder: Path) -> Report:
    curves = [Counterpart(10, 10, ("none",)), Counterpart(11, 10, (PCA,))]
    note = " In raw PHY the codes for missing values pile the rows onto a few places."
    experiment = Experiment((3, 4), curves, note=note)
    return figures.report(folder, experiment, cover="figure_10")
