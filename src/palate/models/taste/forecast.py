"""The filter's prediction, which is a sum of the means of its beliefs.

rating = overall level + user's level + user's mood + item's level
         + Σ (genre's level + user's liking of it) / √genres + user's factors · item's factors
"""

import math
from typing import NamedTuple

from palate.compiled import Record, step
from palate.history import History
from palate.history.entries import genres_of
from palate.models.taste.belief import lanes, narrowed, slope
from palate.models.taste.habits import nearness
from palate.models.taste.simd import Vector, filled, load, with_lane
from palate.models.taste.state import GENRE_SLOTS, ITEMS, LEVEL, MOOD, USERS, State

GENRE_VARIANCE = 0.1  # Genres may differ by a third of a spread.
PULL_DAMPING = 2.0  # Imagined partners, so that the first few real ones do not swing a prior.
PRIOR_WORTH = 20.0  # Ratings, at which a belief owes as much to them as to its prior.


class Forecast(NamedTuple):
    user: Vector
    item: Vector
    genre_level: float
    liking: float
    total: float


class Parts(NamedTuple):
    """A forecast's terms, each measured from the typical user and the typical item."""

    user: float
    item: float
    affinity: float


@step
def forecast(state: State, history: History, user: int, item: int, mood: float) -> Forecast:
    """The forecast for a pair that has yet to meet: each one's pull is news to the other."""
    user_row, item_row = state.users[user], state.items[item]
    x = load(user_row.mean) if user_row.count else load(state.priors[USERS].mean)
    y = item_vector(state, history, item)
    x, y = x + _pulled_by(user_row, item_row), y + _pulled_by(item_row, user_row)
    return add_up(state, history, user, item, with_lane(x, MOOD, mood), y)


@step
def add_up(state: State, history: History, user: int, item: int, x: Vector, y: Vector) -> Forecast:
    """The forecast if the user's vector is `x` and the item's is `y`."""
    genres, level, liking = genres_of(history, item), 0.0, 0.0
    for genre in genres:
        level += state.genres[genre].level
        liking += state.users[user].liking[slot_of(genre)]
    share = genre_share(len(genres))
    level, liking = share * level, share * liking
    total = state.overall[0].level + y[LEVEL] + level + liking + x @ slope(y, 1.0)
    return Forecast(x, y, level, liking, total)


@step
def item_vector(state: State, history: History, item: int) -> Vector:
    """The item's mean. Until it is rated, that is the prior for its genres."""
    if state.items[item].count:
        return load(state.items[item].mean)
    genres, pulled = genres_of(history, item), filled(0.0)
    for genre in genres:
        pulled += load(state.genres[genre].pull)
    return load(state.priors[ITEMS].mean) + pulled * genre_share(len(genres))


@step
def parts_of(state: State, expected: Forecast) -> Parts:
    typical_user, typical_item = (
        load(state.priors[USERS].typical),
        load(state.priors[ITEMS].typical),
    )
    x, y = expected.user - typical_user, expected.item - typical_item
    return Parts(x @ slope(typical_item, 0.0), y @ slope(typical_user, 0.0), x @ lanes(0.0, 0.0, y))


@step
def openness(row: Record) -> float:
    """About how much of a belief is still its prior."""
    return nearness(row.count, PRIOR_WORTH)


@step
def pull_weight(count: int) -> float:
    """How much each of that many partners pulls on a prior."""
    return 1.0 / math.sqrt(count + PULL_DAMPING)


@step
def genre_share(count: int) -> float:
    """The weight of each of an item's genres: their sum has the variance of one."""
    return 1.0 / math.sqrt(max(count, 1))


@step
def genre_variance(genre: Record) -> float:
    return narrowed(GENRE_VARIANCE, genre.certainty)


@step
def slot_of(genre: int) -> int:
    return genre % GENRE_SLOTS


@step
def _pulled_by(row: Record, partner: Record) -> Vector:
    """How far a mean moves when one more partner pulls on its prior."""
    before, after = load(row.pulled), load(row.pulled) + load(partner.pull)
    return (after * pull_weight(row.count + 1) - before * pull_weight(row.count)) * openness(row)
