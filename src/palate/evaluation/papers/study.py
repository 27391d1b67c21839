"""The outcome of repeating one paper's experiment."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from palate.data import Ratings
from palate.evaluation.exhibits import Chart, Sheet

Verdict = Literal["holds", "holds for some settings only", "does not hold", "not comparable"]

# The sets that the papers used, by their counts of ratings and users.
MOVIELENS = {
    (100_000, 943): "100K",
    (1_000_209, 6_040): "1M",
    (10_000_054, 69_878): "10M",
    (20_000_263, 138_493): "20M",
}


@dataclass(frozen=True)
class Claim:
    claim: str
    published: str
    measured: str
    verdict: Verdict


@dataclass
class Study:
    topic: str
    paper: str
    claims: list[Claim] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    tables: list[Sheet] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def sheets(self) -> list[Sheet]:
        """The claims, then the tables behind them."""
        verdicts = Sheet("The paper's claims")
        for heading in ("claim", "published", "measured", "verdict"):
            verdicts.add(heading.title(), [getattr(claim, heading) for claim in self.claims])
        return [verdicts, *self.tables] if self.claims else self.tables

    def to_dict(self) -> dict[str, Any]:
        claims = [asdict(claim) for claim in self.claims]
        return {"paper": self.paper, "claims": claims, **self.figures, "notes": self.notes}


def verdict(*, by_default: bool, by_some: bool) -> Verdict:
    return "holds" if by_default else "holds for some settings only" if by_some else "does not hold"


def movielens_name(ratings: Ratings) -> str | None:
    """What the papers call this set, if they used it. It picks the published figures, no more."""
    summary = ratings.summary()
    return MOVIELENS.get((summary["ratings"], summary["users"]))
