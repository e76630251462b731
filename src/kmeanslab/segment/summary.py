"""A result as plain values, for summary.json and `Segmenter.summary_`."""

from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np

from kmeanslab.io.dataset import Dataset
from kmeanslab.segment.compare import confused_classes
from kmeanslab.segment.profile import Measure
from kmeanslab.segment.result import Assignment, Segmentation

VERSION = 1


def summarise(result: Segmentation) -> dict[str, Any]:
    analysis, profile, choice = result.analysis, result.profile, result.analysis.choice
    summary = _head("cluster", result.dataset, analysis.placed.outliers) | {
        "k": len(analysis.names),
        "clear_groups": choice and choice.is_clear,
        "scale": analysis.model.encoding.method,
        "method": analysis.method,
        "metric": analysis.request.metric,
        "size_limits": analysis.fit.limits and list(analysis.fit.limits),
        "cost": analysis.fit.cost,
        "explained": profile.explained,
        "silhouette": result.silhouette,
        "segments": [
            {
                "name": name,
                "rows": profile.sizes[i],
                "share": profile.shares[i],
                "description": profile.description(i),
                "rule": asdict(profile.rules[i]) if i in profile.rules else None,
                "typical": [result.dataset.name_of(row) for row in profile.typical.get(i, [])],
                "terms": [term._asdict() for term in profile.terms[i]] if profile.terms else None,
                "clustered": _figures(profile.measures, i),
                "not_clustered": _figures(profile.others, i),
            }
            for i, name in enumerate(analysis.names)
            if profile.sizes[i]
        ],
        "candidates": [
            {key: getattr(option, key) for key in ("k", "shares", "tighter", "stability", "flaw")}
            for option in (choice.options if choice else [])
        ],
        "hints": None,
        "truth": result.truth
        and {key: getattr(result.truth, key) for key in ("adjusted_rand", "mutual_information")},
        "refresh": result.refresh and result.refresh.totals | {"segments": result.refresh.flows},
        "findings": result.findings,
        "warnings": result.warnings,
        "notes": result.notes,
    }
    if analysis.hinted and result.hints:
        summary["hints"] = {
            "disagreements": len(analysis.hinted.disputed),
            "vanished": analysis.hinted.vanished,
            "confused": [
                dict(zip(("hint", "segment", "rows", "share"), pair, strict=True))
                for pair in confused_classes(result.hints, analysis.names)[:100]
            ],
        }
    return _plain(summary)


def summarise_assignment(result: Assignment) -> dict[str, Any]:
    model = result.model
    summary = _head("assign", result.dataset, result.placed.outliers) | {
        "segments": [
            {
                "name": name,
                "rows": result.sizes[i],
                "share": result.sizes[i] / result.sizes.sum(),
                "share_when_fitted": model.sizes[i] / model.sizes.sum(),
            }
            for i, name in enumerate(model.names)
        ],
        "unseen": result.dataset.unseen,
        "drifted": bool(result.warnings),
        "drift": {s.name: {"index": s.index, "drifted": s.has_drifted} for s in result.shifts},
        "warnings": result.warnings,
        "notes": result.dataset.notes,
    }
    return _plain(summary)


def _head(command: str, dataset: Dataset, outliers: np.ndarray) -> dict[str, Any]:
    return {
        "command": command,
        "version": VERSION,
        "rows": dataset.rows,
        "rows_left_out": dataset.rows_in_file - dataset.rows,
        "outliers": outliers.sum(),
        "features": [feature.name for feature in dataset.features],
        "gaps": dataset.gaps,
    }


def _figures(measures: list[Measure], segment: int) -> dict[str, Any]:
    return {
        m.label: m.show(m.values[segment]) if m.feature.kind == "date" else m.values[segment]
        for m in measures
    }


def _plain(value: Any) -> Any:
    """Python's own types, with None for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value
