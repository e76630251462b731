"""The report of a study of images: paper A's Figures 6 to 11."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from kmeanslab.papers.paper_a.claims import autoencoder_claims, claimant_of
from kmeanslab.report import style
from kmeanslab.report.columns import above, counted
from kmeanslab.report.document import Claimant, Figure, Provenance, Report, Section, Table
from kmeanslab.report.palette import BUILT_IN, MUTED
from kmeanslab.report.study import some
from kmeanslab.report.tables import means
from kmeanslab.study.tasks.score_images import EXACT

METHODS = {"pca": "PCA", "autoencoder": "Autoencoder", "soft_kmeans": "Soft", "kmeans": "Hard"}
# The paper's figures of its painting, then of its photograph.
NUMBERS = (
    {"components": 6, "few_colours": 9, "more_colours": 10},
    {"components": 7, "losses": 8, "few_colours": 11},
)
ERROR = "The error is a pixel's mean squared distance in RGB, with channels from 0 to 255."


class Picture:
    def __init__(self, folder: Path, name: str, runs: pd.DataFrame) -> None:
        self.name, self.arrays = name, np.load(folder / "fits" / f"{name}.npz")
        self.facts, self.runs = json.loads(str(self.arrays["facts"])), runs[runs.image == name]

    def first(self, method: str, size: int) -> pd.Series:
        return self.runs[(self.runs.method == method) & (self.runs["size"] == size)].iloc[0]


def report(folder: Path, settings: dict[str, Any], provenance: dict[str, Any]) -> Report:
    runs = pd.read_csv(folder / "runs.csv", converters={"image": str})
    pictures = [Picture(folder, name, runs) for name in settings["images"]]
    numbers = dict(enumerate(NUMBERS)) if settings["paper"] else {}
    figures = [_figures(p, settings["k"], numbers.get(i, {})) for i, p in enumerate(pictures)]
    return Report(
        title=settings["title"],
        description=settings["description"],
        facts={p.name: f"{p.facts['width']} × {p.facts['height']}" for p in pictures[:4]}
        | {"Colours": ", ".join(map(str, some(settings["k"], 8)))}
        | {"Trainings of each": str(settings["repeats"])},
        sections=[
            _components(
                runs, [figure for own in figures for figure in own[:2]], claimant_of(settings)
            ),
            _colours(runs, [figure for own in figures for figure in own[2:]]),
        ],
        provenance=Provenance(
            settings,
            f"The seed {settings['seed']} starts each k-means, and with a repeat's number each "
            "autoencoder's weights.",
            **provenance,
        ),
        cover=figures[0][-1].name,
    )


def _figures(picture: Picture, ks: list[int], numbers: dict[str, int]) -> list[Figure]:
    def figure(kind: str, title: str, caption: str, draw: Callable[[], Drawing]) -> Figure:
        number = numbers.get(kind)
        name = f"figure_{number}" if number else f"{kind}_{picture.name}"
        answers = f"Paper A, Figure {number}" if number else ""
        return Figure(name, f"{title}: {picture.name}", caption, draw, answers)

    def colours(kind: str, title: str, sizes: list[int]) -> Iterator[Figure]:
        if sizes:
            caption = (
                "Each pixel takes its nearest centre's colour. Soft k-means chooses its own β."
            )
            draw = partial(_draw_grid, picture, ("soft_kmeans", "kmeans"), sizes, "K = {}".format)
            yield figure(kind, title, caption, draw)

    components = partial(counted, noun="component")
    return [
        figure(
            "components",
            "PCA beside the autoencoder",
            f"Zero components leave the mean colour, and three give the image back. {ERROR}",
            partial(_draw_grid, picture, ("pca", "autoencoder"), [0, 1, 2, 3], components),
        ),
        figure(
            "losses",
            "The autoencoder's loss",
            "Full-batch training from small random weights. Each plateau ends as one more "
            "component is learnt. The dashed line is PCA's error, which is 0 with all three.",
            partial(_draw_losses, picture),
        ),
        *colours("few_colours", "Up to three colours", sorted(k for k in ks if k <= 3)),
        *colours("more_colours", "More colours", some(sorted(k for k in ks if k > 3), 4)),
    ]


def _draw_grid(
    picture: Picture, methods: tuple[str, str], sizes: list[int], heading: Callable[[int], str]
) -> Drawing:
    """A row for each method and a column for each size, and the original where there is room."""
    original = picture.arrays["original"]
    across = len(sizes) + (len(sizes) < 4)
    tall = min(2.6, 0.93 * style.WIDTH / across * original.shape[0] / original.shape[1])
    figure, axes = style.panels(2 * across, across, tall + 0.27, extra=0.15)
    for row, method in enumerate(methods):
        line = axes[row * across : (row + 1) * across]
        for ax, size in zip(line, [*sizes, None], strict=False):
            ax.imshow(
                picture.arrays[f"{method}_{size}"] if size is not None else original,
                interpolation="none",
            )
            style.bare(ax)
            if size is not None:
                ax.set_xlabel(f"Error {picture.first(method, size).error:,.1f}", color=MUTED)
            if row == 0:
                ax.set_title("Original" if size is None else heading(size))
        line[0].set_ylabel(METHODS[method], weight="bold")
    return figure


def _draw_losses(picture: Picture) -> Drawing:
    figure, axes = style.panels(3, height=2.0)
    for size, ax in enumerate(axes, start=1):
        losses = picture.arrays[f"losses_{size}"]
        ax.plot(np.maximum(losses, EXACT), color=BUILT_IN["lloyd"].colour)
        if floor := picture.first("pca", size).error:
            ax.axhline(floor, color=MUTED, ls="--", lw=0.8)
        ax.set_title(counted(size, "component"))
        style.at_least(ax, "y", losses[0] / 11, losses[0])  # logarithmic in every panel
        style.log_axis(ax, "y")
    style.label(figure, axes, "Epoch", "Error")
    return figure


def _components(runs: pd.DataFrame, figures: list[Figure], claimant: Claimant) -> Section:
    runs = runs.rename(columns={"size": "components"})
    keys = ["image", "components"]
    trained, pca = runs[runs.method == "autoencoder"], runs[runs.method == "pca"]
    scores = trained.groupby(keys, sort=False)[["error", "psnr", "epochs"]].mean().reset_index()
    frame = scores[keys].assign(
        pca_error=pca.error.to_numpy(),
        autoencoder_error=scores.error,
        error_over_pca=means(trained, keys, ["error_over_pca"]).get("error_over_pca"),
        pca_psnr=pca.psnr.to_numpy(),
        autoencoder_psnr=scores.psnr,
        epochs=scores.epochs.round().astype(int),
    )
    table = Table("components", "Reconstruction errors", ERROR, frame, headline=True)
    findings = []
    if (ratios := trained[trained.components > 0].error_over_pca.dropna()).size:
        findings.append(
            f"In {counted(len(ratios), 'training')} at 1 and 2 components, the autoencoder's error "
            f"is {above(ratios.max())} PCA's even at worst."
        )
    return Section("Components", [*figures, table], findings, autoencoder_claims(trained), claimant)


def _colours(runs: pd.DataFrame, figures: list[Figure]) -> Section:
    hard, soft = (
        runs[runs.method == method].set_index(["image", "size"])
        for method in ("kmeans", "soft_kmeans")
    )
    frame = pd.DataFrame(
        {
            "hard_error": hard.error,
            "soft_error": soft.error,
            "hard_psnr": hard.psnr,
            "soft_psnr": soft.psnr,
        }
    ).reset_index(names=["image", "k"])
    findings = [
        f"With {counted(row.k, 'colour')}, `{row.image}` has an error of {row.hard_error:,.1f} "
        f"({row.hard_psnr:.1f} dB) under hard k-means, and {row.soft_error:,.1f} under soft."
        for row in frame[frame.k == frame.k.max()].head(3).itertuples()
    ]
    table = Table("colours", "Errors of colour compression", ERROR, frame)
    return Section("Colours", [*figures, table], findings)
