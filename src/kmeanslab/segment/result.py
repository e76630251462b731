"""The way in for the command and for `Segmenter`: `segment` fits, and `assign` applies a model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kmeanslab.io.dataset import Dataset, listing
from kmeanslab.io.label_files import Earlier
from kmeanslab.io.long_tables import long_table_warning
from kmeanslab.io.settings import ReadSettings
from kmeanslab.progress import announce
from kmeanslab.reduce.taming import sample_rows
from kmeanslab.segment.analysis import Analysis, analyse
from kmeanslab.segment.choose_k import SAMPLE_ROWS, WEAK, Silhouette
from kmeanslab.segment.compare import Comparison, compare, compare_with_truth
from kmeanslab.segment.drift import Shift, column_shifts, shift
from kmeanslab.segment.model import Model, Placed
from kmeanslab.segment.profile import MOST_ROWS, Groups, Measure, Profile, measure_others, profile
from kmeanslab.segment.refresh import Refresh, refresh
from kmeanslab.segment.request import Request
from kmeanslab.segment.wording import percent

_DOMINANT = 0.8  # a share of the variance


@dataclass
class Segmentation:
    dataset: Dataset
    analysis: Analysis
    profile: Profile
    silhouette: float
    hints: Comparison | None
    truth: Comparison | None
    refresh: Refresh | None
    warnings: list[str]  # reasons to doubt the result

    @property
    def notes(self) -> list[str]:
        """What was decided on the user's behalf."""
        return self.dataset.notes + self.analysis.notes

    @property
    def findings(self) -> list[str]:
        """What to know of the result, for the terminal and the page alike."""
        analysis, lines = self.analysis, []
        if analysis.choice:
            lines.append(analysis.choice.reason)
        if limits := analysis.fit.limits:
            lines.append(f"Each cluster was held to {limits[0]:,} to {limits[1]:,} rows.")
        if hinted := analysis.hinted:
            rows, disputed = int(np.count_nonzero(hinted.codes >= 0)), len(hinted.disputed)
            lines.append(
                f"{disputed:,} of the {rows:,} rows with a hint ({disputed / rows:.1%}) "
                "lie in another cluster than their hint's."
            )
            if hinted.vanished:
                lines.append(
                    f"No cluster answers to {listing(hinted.vanished)}, so these classes vanished. "
                    "Their rows are not counted above."
                )
        if self.refresh:
            counts = ", ".join(f"{n:,} {change}" for change, n in self.refresh.totals.items())
            lines.append(f"Since the earlier labels: {counts}.")
        if self.truth:
            lines.append(
                f"Against the truth: adjusted Rand index {self.truth.adjusted_rand:.4f}, "
                f"normalised mutual information {self.truth.mutual_information:.4f}."
            )
        if analysis.request.soft and analysis.memberships is None:
            details = analysis.fit.details
            lines.append(f"Memberships are soft, with β = {details['beta']:.4g}.")
            if (distinct := details["distinct_centres"]) < len(analysis.names):
                lines.append(f"At this β only {distinct:.0f} centres stay distinct.")
        return lines


def segment(
    dataset: Dataset,
    request: Request,
    settings: ReadSettings,
    scratch: Path | None = None,
    earlier: Earlier | None = None,
) -> Segmentation:
    """Find and describe the segments of a data set that was read with `settings`."""
    return describe(dataset, analyse(dataset, request, settings, scratch), settings, earlier)


def describe(
    dataset: Dataset, analysis: Analysis, settings: ReadSettings, earlier: Earlier | None = None
) -> Segmentation:
    announce("writing")
    described, hinted = profile(dataset, analysis, settings), analysis.hinted
    rows = sample_rows(dataset.rows, SAMPLE_ROWS)
    sample = analysis.Z[rows]
    silhouette = Silhouette(sample.matrix if dataset.is_sparse else sample)(
        analysis.fit.labels[rows]
    )
    return Segmentation(
        dataset,
        analysis,
        described,
        silhouette,
        compare(hinted.codes, hinted.classes, analysis) if hinted else None,
        None if dataset.truth is None else compare_with_truth(dataset.truth, analysis),
        refresh(earlier, dataset, analysis, described) if earlier else None,
        _warnings(dataset, analysis, described, silhouette),
    )


def _warnings(dataset: Dataset, analysis: Analysis, profile: Profile, score: float) -> list[str]:
    if dataset.is_sparse:  # among so many columns, even good clusters have a low silhouette
        return []
    lines = [warning] if (warning := long_table_warning(dataset)) else []
    if not (analysis.choice or analysis.hinted) and score < WEAK:
        lines.append(f"The silhouette, {score:.2f}, is weak: the clusters overlap much.")
    heaviest, is_unscaled = int(profile.influence.argmax()), analysis.request.scale == "none"
    if is_unscaled and len(profile.influence) > 1 and profile.influence[heaviest] > _DOMINANT:
        lines.append(
            f"{dataset.feature_names[heaviest]!r} alone makes up {profile.influence[heaviest]:.1%} "
            "of the distances. If the columns have different units, set `scale` to auto."
        )
    return lines


@dataclass
class Assignment:
    dataset: Dataset
    model: Model
    placed: Placed
    sizes: np.ndarray
    outliers: int
    shifts: list[Shift]  # one for each feature; none for sparse rows
    others: list[Measure]  # of the columns that the model does not use
    warnings: list[str]  # of drift


def reading_for(model: Model, settings: ReadSettings) -> ReadSettings:
    """The settings with which to read new rows: gaps are filled, and spelt as they were before."""
    spellings = tuple(dict.fromkeys((*model.missing_values, *settings.missing_values)))
    return replace(settings, missing_values=spellings)


def assign(model: Model, dataset: Dataset, settings: ReadSettings) -> Assignment:
    """Place the rows of a data set that was read with the model's features, and look for drift."""
    placed, k, n = model.place(dataset.X), len(model.names), dataset.rows
    sizes = np.bincount(placed.labels, minlength=k)
    features = model.encoding.features
    shifts = [] if dataset.is_sparse else column_shifts(dataset.X, features, model.histograms)
    warnings = []
    if drifted := sorted((s for s in shifts if s.has_drifted), key=lambda s: -s.index):
        warnings.append(f"The data has drifted in {listing([s.name for s in drifted])}.")
    if model.has_size_limits:
        dataset.notes.append(
            "The limits on size held for the fit alone. Each new row goes to its nearest centre."
        )
    elif shift("segments", model.sizes, sizes).has_drifted:
        then, now = model.sizes / model.sizes.sum(), sizes / n
        most = int(np.abs(now - then).argmax())
        warnings.append(
            f"The segments' sizes have drifted: {model.names[most]!r} went from "
            f"{percent(then[most])} to {percent(now[most])} of the rows."
        )
    usual, outliers = (model.outliers + 1) / (model.sizes.sum() + 1), int(placed.outliers.sum())
    if outliers > max(2 * usual * n, 0.02 * n, usual * n + 4 * (usual * n) ** 0.5 + 2):
        warnings.append(
            f"The data has drifted away from the centres: {percent(outliers / n)} of the rows are "
            f"outliers, against {percent(model.outliers / model.sizes.sum())} when it was fitted."
        )
    rows = sample_rows(n, MOST_ROWS)
    groups = Groups(placed.labels[rows], np.ones(len(placed.labels[rows])), k)
    others = measure_others(dataset, settings, groups, rows)
    return Assignment(dataset, model, placed, sizes, outliers, shifts, others, warnings)
