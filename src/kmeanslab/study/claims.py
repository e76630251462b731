"""The rule that turns evidence into a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from kmeanslab.study.statistics import Interval

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
WEAKEST_FIRST = (FAILS, UNDECIDED, HOLDS)
RULE = (
    "A case holds when the 95% interval of its evidence lies wholly on the claimed side of its "
    "threshold, and does not hold when it lies wholly on the other side. Otherwise, or with one "
    "repeat, it is undecided. A claim is judged as strongly as it is worded: it needs every case, "
    "most cases (“tends to”) or one case (“can”, “may”). No verdict rests on a timing."
)

# The least gains that count. Without them, rounding alone would decide between equal results.
CHEAPER = 0.9999
DEARER = 1.0001
BETTER_RAND = 0.0005

type Side = Literal["below", "above"]
type Needs = Literal["every case", "most cases", "one case"]


@dataclass(frozen=True)
class Case:
    """One test of a claim. It holds if `measure` lies on one `side` of `threshold`."""

    dataset: str
    setting: str
    measure: str
    evidence: Interval
    side: Side
    threshold: float

    @property
    def verdict(self) -> str:
        if not (self.evidence.bounded or self.evidence.constant):
            return UNDECIDED
        ends = self.evidence[1:3] if self.evidence.bounded else self.evidence[:1]
        margins = [self._margin(end) for end in ends]
        return HOLDS if min(margins) > 0 else FAILS if max(margins) <= 0 else UNDECIDED

    @property
    def strength(self) -> tuple[int, float]:
        """Orders cases from the most clearly false to the most clearly true."""
        return WEAKEST_FIRST.index(self.verdict), self._margin(self.evidence.mean)

    def _margin(self, value: float) -> float:
        return value - self.threshold if self.side == "above" else self.threshold - value


@dataclass(frozen=True)
class Claim:
    """Studies that test one claim give it the same `statement`, and it then counts once."""

    statement: str
    needs: Needs
    cases: tuple[Case, ...]
    note: str = ""

    @property
    def deciding(self) -> Case:
        ordered = sorted(self.cases, key=lambda case: case.strength)
        return ordered[_deciding_place(self.needs, len(ordered))]

    @property
    def verdict(self) -> str:
        return self.deciding.verdict


def claim(statement: str, needs: Needs, cases: Iterable[Case], note: str = "") -> list[Claim]:
    """The claim with its measured cases. Empty if it has none, as when a study was cut down."""
    measured = tuple(case for case in cases if case.evidence.n > 0)
    return [Claim(statement, needs, measured, note)] if measured else []


def verdict_of(needs: Needs, verdicts: Sequence[str]) -> str:
    """A claim's verdict from those of its cases."""
    return sorted(verdicts, key=WEAKEST_FIRST.index)[_deciding_place(needs, len(verdicts))]


def weakest(cases: Iterable[Case]) -> list[Case]:
    """The one that stands for a sweep which must hold throughout. Empty if none is measured."""
    return sorted((case for case in cases if case.evidence.n), key=lambda case: case.strength)[:1]


def _deciding_place(needs: Needs, count: int) -> int:
    return {"every case": 0, "most cases": (count - 1) // 2, "one case": count - 1}[needs]
