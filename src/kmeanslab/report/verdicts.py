"""Claims as a table, as text for pages, and counted up."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from kmeanslab.report.columns import in_words, listed
from kmeanslab.report.document import Section
from kmeanslab.study.claims import FAILS, HOLDS, UNDECIDED, Claim

VERBS = {
    HOLDS: ("holds", "hold"),
    FAILS: ("does not hold", "do not hold"),
    UNDECIDED: ("is undecided", "are undecided"),
}
Worded = dict[str, str]


def claims_frame(sections: list[Section]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "source": section.claimant,
            "claim": claim.statement,
            "measure": claim.measure,
            "evidence": claim.evidence,
            "repeats": claim.evidence.n,
            "holds_if": f"{claim.side} {claim.threshold:g}",
            "verdict": claim.verdict,
        }
        for section in sections
        for claim in section.claims
    )


def worded(sections: list[Section]) -> list[Worded]:
    return [
        {
            "source": section.claimant,
            "statement": claim.statement,
            "measure": claim.measure,
            "evidence": in_words(claim.evidence, ",.6f" if _is_close(claim) else ",.4f"),
            "holds_if": f"{claim.side} {claim.threshold:g}",
            "verdict": claim.verdict,
        }
        for section in sections
        for claim in section.claims
    ]


def counts(claims: Iterable[Worded]) -> dict[str, int]:
    """The number of each verdict that was given."""
    given = Counter(claim["verdict"] for claim in claims)
    return {verdict: given[verdict] for verdict in VERBS if given[verdict]}


def tallies(claims: list[Worded]) -> dict[str, str]:
    """A sentence for each source, such as "Paper A: of 3 claims, 2 hold and 1 is undecided."."""
    sentences = {}
    for source in dict.fromkeys(claim["source"] for claim in claims):
        given = counts(claim for claim in claims if claim["source"] == source)
        total, verbs = sum(given.values()), {key: VERBS[key][n > 1] for key, n in given.items()}
        if len(given) > 1:
            text = f"of {total} claims, {listed([f'{given[key]} {verbs[key]}' for key in given])}"
        else:
            (verb,) = verbs.values()
            text = (
                f"{'the one claim judged' if total == 1 else f'all {total} claims judged'} {verb}"
            )
        sentences[source] = f"{source}: {text}."
    return sentences


def _is_close(claim: Claim) -> bool:
    """Whether four decimals would hide on which side of the threshold the evidence lies."""
    return any(abs(value - claim.threshold) < 5e-5 for value in claim.evidence[:3])
