"""What a `Recommender` answers with. Each is a named tuple, so `_asdict()` gives a dict."""

from datetime import datetime
from typing import Literal, NamedTuple

Basis = Literal["both", "user", "item", "neither"]
BASES: tuple[tuple[Basis, ...], ...] = (("neither", "item"), ("user", "both"))
"""By whether the user has ratings, and then by whether the item has."""


class Prediction(NamedTuple):
    """A predicted rating. `low` to `high` is its 80% range, or None if the model has none.

    `basis` says which of the user and the item had ratings to go on.
    """

    rating: float
    low: float | None
    high: float | None
    basis: Basis


class Explanation(NamedTuple):
    """A `Prediction`, with named `parts` that add up to its rating."""

    rating: float
    low: float | None
    high: float | None
    basis: Basis
    parts: dict[str, float]


class Recommendation(NamedTuple):
    """An item on a list, with its predicted rating and range, and the reason in words."""

    item: str
    title: str | None
    rating: float
    because: str
    low: float | None
    high: float | None


class Cycle(NamedTuple):
    """A stretch of a user's history. `first` and `last` are None if the ratings have no times."""

    first: datetime | None
    last: datetime | None
    ratings: int
    mean: float
    genres: list[str]
