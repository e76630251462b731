"""The report of a clustering study: a paper's own parts, then the general ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from kmeanslab.report.columns import counted
from kmeanslab.report.document import Provenance, Report, Section
from kmeanslab.report.methods import explain
from kmeanslab.report.sections.across import across
from kmeanslab.report.sections.choosing import choosing
from kmeanslab.report.sections.comparison import comparison
from kmeanslab.report.sections.corruption import corruption
from kmeanslab.report.sections.data import data
from kmeanslab.report.sections.failures import failures
from kmeanslab.report.sections.reduction import reduction
from kmeanslab.report.sections.truth import truth
from kmeanslab.report.sections.tuning import tuning
from kmeanslab.report.study import Study

type Sections = Callable[[Study], Iterable[Section]]
GENERAL: tuple[Sections, ...] = (
    *(comparison, across, tuning, choosing),
    *(corruption, reduction, truth, data),
)
MOST_FINDINGS = 5


def report(
    folder: Path, *own: Sections, cover: str = "", general: Sequence[Sections] = GENERAL
) -> Report:
    """A paper passes its `own` sections, and the figure that stands for the study."""
    study = Study(folder)
    manifest = study.manifest
    sections = list(failures(study))
    if len(study.runs):
        sections += (papers := [section for part in own for section in part(study)])
        # The top of the page has a paper's own findings, or else the first of each section.
        room = 0 if any(section.findings for section in papers) else MOST_FINDINGS
        for section in (section for part in general for section in part(study)):
            sections.append(_with_findings_in_place(section, min(room, 1)))
            room -= len(sections[-1].findings)
    usual = f"corruption_{study.swept[0]}" if study.swept else "clusters"
    return Report(
        title=manifest["title"] or manifest["name"],
        description=manifest["description"] or "",
        facts=_facts(study),
        sections=sections,
        provenance=_provenance(study),
        cover=cover or ("critical_difference" if len(study.datasets) > 2 else usual),
        methods=explain(manifest),
    )


def _with_findings_in_place(section: Section, keep: int) -> Section:
    """Findings beyond the first `keep` stand in their section, and not at the top of the page."""
    blocks = [*section.findings[keep:], *section.blocks]
    return replace(section, blocks=blocks, findings=section.findings[:keep])


def _facts(study: Study) -> dict[str, str]:
    name, first = next(iter(study.datasets.items()))
    ks = sorted({int(k) for facts in study.datasets.values() for k in facts["by_k"]})
    size = f"{name}, {first['n_rows']:,} × {first['n_columns']:,}"
    return {
        "Data": size if len(study.datasets) == 1 else counted(len(study.datasets), "set"),
        "Algorithms": str(len(study.manifest["algorithms"])),
        "K": ", ".join(map(str, ks)) if len(ks) <= 5 else f"{ks[0]} to {ks[-1]}",
        "Ranked by": study.measure.noun,
        "Repeats": f"{study.repeats:,}",
        "Runs": f"{len(study.every_setting):,}",
    }


def _built_in(study: Study, name: str) -> dict[str, str]:
    """A data set with no file of its own is known by the bytes of its prepared rows."""
    checksum = study.datasets[name]["sha256"]
    return {"name": name, "citation": "Built in; the checksum is of its rows", "sha256": checksum}


def _provenance(study: Study) -> Provenance:
    manifest = study.manifest
    sources = {
        source["name"]: source
        for name, facts in study.datasets.items()
        for source in (facts["sources"] or [_built_in(study, name)]) + facts["hint_sources"]
    }
    datasets = {name: facts["settings"] for name, facts in study.datasets.items()}
    return Provenance(
        settings={"study": manifest["settings"], "datasets": datasets},
        seeds=(
            f"The study's seed is {manifest['seed']}. Each run's own seed, in the column “seed”, "
            "follows from it and the data set, K and repeat. All algorithms share it."
        ),
        sources=list(sources.values()),
        versions=manifest["versions"],
        code=manifest["code"],
    )
