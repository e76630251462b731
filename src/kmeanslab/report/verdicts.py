"""Claims as tables, as text for pages, and counted up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from kmeanslab.report.columns import counted, in_words, listed
from kmeanslab.report.document import Section, Table
from kmeanslab.study.claims import FAILS, HOLDS, RULE, UNDECIDED, Case, verdict_of

VERBS = {
    HOLDS: ("holds", "hold"),
    FAILS: ("does not hold", "do not hold"),
    UNDECIDED: ("is undecided", "are undecided"),
}
type Worded = dict[str, Any]


def tables(sections: list[Section]) -> Iterator[Table]:
    """A row for each claim, and a row for each case."""
    claims = [(section.claimant.name, claim) for section in sections for claim in section.claims]
    if not claims:
        return
    frame = pd.DataFrame(
        {"source": source, "claim": claim.statement, "needs": claim.needs}
        | {"cases": len(claim.cases), "cases_that_hold": counts_of(claim.cases).get(HOLDS, 0)}
        | _row(claim.deciding)
        for source, claim in claims
    )
    yield Table("claims", "Claims", f"Each with the case that decides it. {RULE}", frame)
    frame = pd.DataFrame(
        {"source": source, "claim": claim.statement} | _row(case)
        for source, claim in claims
        for case in claim.cases
    )
    yield Table("cases", "The cases of each claim", RULE, frame)


def _row(case: Case) -> dict[str, Any]:
    return {
        "dataset": case.dataset,
        "setting": case.setting,
        "measure": case.measure,
        "evidence": case.evidence,
        "repeats": case.evidence.n,
        "holds_if": f"{case.side} {case.threshold:g}",
        "verdict": case.verdict,
    }


def worded(sections: list[Section]) -> list[Worded]:
    """Each claim as plain data. Its measure and evidence are those of the case that decides it."""
    claims = []
    for section in sections:
        for claim in section.claims:
            cases = [_words(case) for case in claim.cases]
            own = {"statement": claim.statement, "needs": claim.needs, "note": claim.note}
            source = {"source": section.claimant.name, "citation": section.claimant.citation}
            claims.append(
                source | own | _words(claim.deciding) | {"cases": cases, "count": _count(cases)}
            )
    return claims


def _words(case: Case) -> Worded:
    # Four decimals could hide on which side of the threshold the evidence lies.
    close = any(0 < abs(value - case.threshold) < 5e-5 for value in case.evidence[:3])
    return _row(case) | {"evidence": in_words(case.evidence, ",.6f" if close else ",.4f")}


def merged(studies: Iterable[dict[str, Any]]) -> list[Worded]:
    """The claims of several studies' summaries, each once, with the cases of them all."""
    claims: dict[tuple[str, str], Worded] = {}
    for study in studies:
        for place, claim in enumerate(study["claims"], 1):
            # In a summary of version 1, each claim is its own one case and has no anchor.
            anchor = f"claim-{place}" if "cases" in claim else "claims"
            empty = {"needs": "every case", "citation": "", **claim, "cases": {}, "links": {}}
            whole = claims.setdefault((claim["source"], claim["statement"]), empty)
            whole["links"][study["name"]] = anchor
            for case in claim.get("cases", [claim]):
                key = case.get("dataset", study["name"]), case.get("setting"), case["measure"]
                whole["cases"].setdefault(key, case)
    for whole in claims.values():
        cases = whole["cases"] = list(whole["cases"].values())
        whole["verdict"] = verdict_of(whole["needs"], [case["verdict"] for case in cases])
        whole["count"] = _count(cases)
    return list(claims.values())


def counts(judged: Iterable[Worded]) -> dict[str, int]:
    """The number of each verdict that was given."""
    given = Counter(each["verdict"] for each in judged)
    return {verdict: given[verdict] for verdict in VERBS if given[verdict]}


def counts_of(cases: Iterable[Case]) -> dict[str, int]:
    return counts({"verdict": case.verdict} for case in cases)


def tally(given: dict[str, int], noun: str) -> str:
    """Such as "of 3 cases, 2 hold and 1 is undecided". It hides no verdict."""
    total, verbs = sum(given.values()), {key: VERBS[key][n > 1] for key, n in given.items()}
    if len(given) > 1:
        return f"of {total} {noun}s, {listed([f'{given[key]} {verbs[key]}' for key in given])}"
    (verb,) = verbs.values()
    if total > 1 and FAILS in given:
        return f"neither {noun} holds" if total == 2 else f"none of the {total} {noun}s holds"
    all_of = {1: f"the one {noun}", 2: f"both {noun}s"}.get(total, f"all {counted(total, noun)}")
    return f"{all_of} {verb}"


def tallies(claims: list[Worded]) -> dict[str, str]:
    """A sentence for each source, such as "Paper A: of 3 claims, 2 hold and 1 is undecided."."""
    return {
        source: f"{source}: {tally(counts(c for c in claims if c['source'] == source), 'claim')}."
        for source in dict.fromkeys(claim["source"] for claim in claims)
    }


def _count(cases: list[Worded]) -> str:
    return tally(counts(cases), "case")
