"""What the service answers with. Predictions and lists have the shapes of the command's JSON."""

from dataclasses import dataclass
from datetime import datetime

from palate.recommender.results import Basis
from palate.service.accuracy import Score


@dataclass
class Problem:
    """What went wrong, and what to do about it."""

    detail: str


@dataclass
class Status:
    status: str


@dataclass
class Accepted:
    """`ignored` rows are no newer than a deletion of that rating or user."""

    accepted: int
    ignored: int = 0


@dataclass
class Deleted:
    """How many of the ratings and users there were."""

    deleted: int


@dataclass
class Prediction:
    """`low` to `high` is the 80% range. `basis` says which of the pair had ratings."""

    rating: float
    low: float | None
    high: float | None
    basis: Basis


@dataclass
class Predictions:
    predictions: list[Prediction]


@dataclass
class Explanation(Prediction):
    """The `parts` add up to the rating."""

    parts: dict[str, float]


@dataclass
class Recommendation:
    item: str
    title: str | None
    rating: float
    because: str
    low: float | None
    high: float | None


@dataclass
class Recommendations:
    items: list[Recommendation]


@dataclass
class Cycle:
    first: datetime | None
    last: datetime | None
    ratings: int
    mean: float
    genres: list[str]


@dataclass
class Timeline:
    cycles: list[Cycle]


@dataclass
class StoredRating:
    user: str
    item: str
    title: str | None
    rating: float
    time: datetime | None


@dataclass
class StoredRatings:
    """`next` is the `cursor` of the following page, if there is one."""

    ratings: list[StoredRating]
    next: str | None


@dataclass
class StoredItem:
    item: str
    title: str | None = None
    genres: list[str] | None = None
    available: bool = True


@dataclass
class StoredItems:
    items: list[StoredItem]


@dataclass
class StoredGenres:
    genres: list[str]


@dataclass
class StoredUsers:
    users: list[str]


@dataclass
class MatchedRating:
    item: str
    rating: float
    time: float | None


@dataclass
class Match:
    """`ratings` are on the service's scale. `seen` has every item named, rated or not."""

    ratings: list[MatchedRating]
    seen: list[str]
    unmatched: list[str]
    notes: list[str]


@dataclass
class Accuracy(Score):
    curve: list[Score]


@dataclass
class Stats:
    """`position` is the last entry of the log that this server has applied."""

    ratings: int
    users: int
    items: int
    scale: tuple[float, float]
    model: str
    simulated: bool
    position: int
    refits: int
    refitting: bool
    accuracy: Accuracy
