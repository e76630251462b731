"""The report of a study of blobs: paper A's Figures 1 to 5."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from scipy.optimize import linear_sum_assignment

from kmeanslab.papers.paper_a.claims import blobs_claims, claimant_of
from kmeanslab.report import plots, style
from kmeanslab.report.columns import counted
from kmeanslab.report.document import Claimant, Figure, Provenance, Report, Section, Table
from kmeanslab.report.palette import INK
from kmeanslab.report.tables import means

STUCK = 1.01  # a cost this far above the best marks a local minimum
type Panel = tuple[str, str, bool]  # family, start, split-and-merge


class Blobs:
    def __init__(self, folder: Path) -> None:
        self.arrays = dict(np.load(folder / "fits.npz"))
        runs = pd.read_csv(folder / "runs.csv")
        runs["stuck"] = (runs.cost_over_best > STUCK).astype(float)
        self.strategies, self.sweep = runs[runs.part == "strategies"], runs[runs.part == "sweep"]

    def of(self, family: str, start: str, move: bool) -> pd.DataFrame:
        runs = self.strategies
        return runs[(runs.family == family) & (runs.start == start) & (runs.split_merge == move)]

    def cure(self, failing: Panel, *curing: Panel) -> int:
        """The first repeat that shows a failure and its cures, or as much of that as any does."""
        shows = len(curing) * 2 * self.of(*failing).stuck.to_numpy()
        return int(np.argmax(shows - sum(self.of(*panel).stuck.to_numpy() for panel in curing)))

    def draw(self, ax: Axes, run: pd.Series, shares: np.ndarray | None = None) -> None:
        points, centres = self.arrays["points"], self.arrays["centres"][run.name]
        merged = plots.places_of(centres, run.distinct_centres)
        # Colours follow the centres' places, so that a blob keeps its own from panel to panel.
        places = self.arrays["centres"][self.strategies.cost.idxmin()]
        palette = plots.cluster_colours(linear_sum_assignment(_distances(centres, places))[1])
        if shares is None:
            colours = palette[merged[_distances(points, centres).argmin(axis=1)]]
        else:
            colours = (shares @ palette).clip(0, 1)
        plots.clustered(ax, points, colours, centres)
        plots.count_merged(ax, centres, merged)
        style.bare(ax)
        ax.set_aspect("equal")

    def panels(self, count: int, across: int) -> tuple[Drawing, list[Axes]]:
        width, height = np.ptp(self.arrays["points"], axis=0)
        tall = min(2.8, style.WIDTH / min(across, count) * height / width)
        return style.panels(count, across, tall + 0.4)


def report(folder: Path, settings: dict[str, Any], provenance: dict[str, Any]) -> Report:
    blobs = Blobs(folder)
    return Report(
        title=settings["title"],
        description=settings["description"],
        facts={
            "Blobs, and K": str(settings["blobs"]),
            "Points": f"{len(blobs.arrays['points']):,}",
            "Repeats": f"{settings['repeats']:,}",
        },
        sections=[_strategies(blobs, claimant_of(settings)), _softness(blobs)],
        provenance=Provenance(
            settings,
            f"The seed {settings['seed']} draws the blobs, and with a repeat's number its starts.",
            **provenance,
        ),
        cover="figure_2",
    )


def _strategies(blobs: Blobs, claimant: Claimant) -> Section:
    plain, far, moved = (
        ("hard", "random", False),
        ("hard", "farthest", False),
        ("hard", "random", True),
    )
    soft = [("soft", start, move) for start in ("random", "farthest") for move in (False, True)]
    chosen = "This is the first repeat that shows the cure; the table says how often it works."
    marks = "Rings mark the start and crosses the end."
    beta = blobs.strategies.beta.max()
    figures = [
        (1, "A random start and the farthest start", [plain, far], marks),
        (2, "A local minimum, and split-and-merge", [plain, moved], marks),
        (3, "Soft k-means under each strategy", soft, f"At β = {beta:g}. {marks}"),
    ]
    blocks: list[Figure | Table | str] = [
        "The farthest start takes each next centre at the point farthest from those so far. The "
        "paper's split-and-merge splits the largest cluster and merges the two closest, once, and "
        "keeps the result even if it is worse."
    ]
    for number, title, panels, caption in figures:
        draw = partial(_draw_strategies, blobs, panels)
        answers = f"Paper A, Figure {number}"
        blocks.append(Figure(f"figure_{number}", title, f"{caption} {chosen}", draw, answers))
    by = ["family", "start", "split_merge"]
    frame = means(blobs.strategies, by, ["cost_over_best", "ari"])
    frame.insert(3, "stuck", blobs.strategies.groupby(by, sort=False).stuck.mean().to_numpy())
    caption = "A run is in a local minimum if it costs over 1% more than the best known."
    blocks.append(Table("strategies", "Every strategy", caption, frame, headline=True))
    stuck = [blobs.of(*panel).stuck.mean() for panel in (plain, moved, far)]
    finding = (
        f"From a random start, k-means ends in a local minimum in {stuck[0]:.0%} of the runs. One "
        f"split-and-merge makes that {stuck[1]:.0%}, and the farthest start {stuck[2]:.0%}."
    )
    claims = blobs_claims(blobs.strategies, blobs.sweep)
    return Section("Local minima", blocks, [finding], claims, claimant)


def _draw_strategies(blobs: Blobs, panels: list[Panel]) -> Drawing:
    repeat = blobs.cure(*panels)
    figure, axes = blobs.panels(len(panels), across=2)
    for ax, panel in zip(axes, panels, strict=True):
        run = blobs.of(*panel).iloc[repeat]
        blobs.draw(ax, run)
        ax.plot(*blobs.arrays["starts"][run.name].T, "o", color=INK, mfc="none", ms=7, mew=1)
        title = f"{run.start.capitalize()} start{', split-and-merge' if run.split_merge else ''}"
        ax.set(title=title, xlabel=f"Cost {run.cost:,.0f}, adjusted Rand index {run.ari:.2f}")
    return figure


def _softness(blobs: Blobs) -> Section:
    frame = means(blobs.sweep, ["beta"], ["distinct_centres", "cost_over_best", "ari"])
    distance = "The distance is unsquared, as in the paper, and a blob's deviation is 1."
    blocks: list[Figure | Table | str] = [
        Figure(
            "figure_4",
            "From soft to hard",
            "Each point has the colour of its nearest centre, and ×n counts merged centres. "
            f"{distance} All panels share the start that does best at the highest β.",
            partial(_draw_sweep, blobs, blended=False),
            "Paper A, Figure 4",
        ),
        Figure(
            "figure_5",
            "Responsibilities as blended colours",
            "Each point mixes the centres' colours by its responsibilities.",
            partial(_draw_sweep, blobs, blended=True),
            "Paper A, Figure 5",
        ),
        Table("beta", "Each β", "Soft k-means from the farthest start.", frame),
    ]
    counts = blobs.sweep.groupby("beta").distinct_centres.mean()
    finding = (
        f"Of {blobs.sweep.k.iloc[0]} soft centres, on average {counts.iloc[-1]:.1f} stay distinct "
        f"at β = {counts.index[-1]:g}, and {counts.iloc[0]:.1f} at β = {counts.index[0]:g}."
    )
    return Section("Softness", blocks, [finding])


def _draw_sweep(blobs: Blobs, blended: bool) -> Drawing:
    runs = blobs.sweep[blobs.sweep.repeat == blobs.arrays["shown"]]
    figure, axes = blobs.panels(len(runs), across=3)
    for ax, (_, run), shares in zip(
        axes, runs.iterrows(), blobs.arrays["responsibilities"], strict=True
    ):
        blobs.draw(ax, run, shares if blended else None)
        note = f"Largest responsibility {shares.max(axis=1).mean():.2f} on average"
        count = counted(int(run.distinct_centres), "distinct centre")
        ax.set(title=f"β = {run.beta:g}", xlabel=note if blended else count)
    return figure


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm(first[:, None] - second, axis=2)
