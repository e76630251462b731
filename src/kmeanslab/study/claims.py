"""The rule that turns evidence into a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from kmeanslab.study.statistics import Interval

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
RULE = (
    "A claim holds when the 95% interval of its evidence lies wholly on the claimed side of its "
    "threshold, and does not hold when it lies wholly on the other side. It is undecided when the "
    "interval spans the threshold, or when one repeat leaves no interval."
)

# The least gains that count. Without them, rounding alone would decide between equal results.
CHEAPER = 0.9999
DEARER = 1.0001
BETTER_RAND = 0.0005


@dataclass(frozen=True)
class Claim:
    """A statement that is true if `measure` lies on one `side` of `threshold`."""

    statement: str
    measure: str
    evidence: Interval
    side: Literal["below", "above"]
    threshold: float

    @property
    def verdict(self) -> str:
        if not self.evidence.bounded:
            return UNDECIDED
        margins = [self._margin(self.evidence.low), self._margin(self.evidence.high)]
        return HOLDS if min(margins) > 0 else FAILS if max(margins) <= 0 else UNDECIDED

    @property
    def strength(self) -> tuple[int, float]:
        """Orders the cases of one claim, from the most clearly false to the most clearly true."""
        return (FAILS, UNDECIDED, HOLDS).index(self.verdict), self._margin(self.evidence.mean)

    def _margin(self, value: float) -> float:
        return value - self.threshold if self.side == "above" else self.threshold - value


def in_every(cases: Iterable[Claim]) -> list[Claim]:
    """A claim about all cases stands or falls with the weakest. Empty if there is no case."""
    return sorted(cases, key=lambda case: case.strength)[:1]


def in_some(cases: Iterable[Claim]) -> list[Claim]:
    """A claim about some case stands or falls with the strongest. Empty if there is no case."""
    return sorted(cases, key=lambda case: case.strength)[-1:]


def measured(claims: Iterable[Claim]) -> list[Claim]:
    """Without the claims for which the study has no rows, as when its config was cut down."""
    return [claim for claim in claims if claim.evidence.n > 0]
