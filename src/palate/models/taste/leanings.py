"""Leanings: with which traits of an item a user's recent errors have gone.

The filter's beliefs harden as ratings add up. These running averages stay quick, so they catch a
user who favours the obscure, who disregards the consensus, or who is on a run of one kind of item.
"""

import math

from palate.compiled import Record, step
from palate.models.taste.belief import lanes
from palate.models.taste.simd import Vector, load, single, store
from palate.models.taste.state import ITEMS, LEVEL, MOOD, State

FAME = MOOD  # An item has no mood, so that lane of its traits holds the log of its count.
LEANING_RATE = 0.04  # A leaning is an average over about 25 ratings,
USUAL_RATE = 0.1  # and what a user usually picks, over about 10.
FAINT = 1e-6  # Added to a squared length, so that a vector of zeros has no direction.


@step
def traits_of(state: State, user: Record, item: Record, y: Vector) -> Vector:
    """An item's level and fame beside the user's usual picks, and the direction of its factors."""
    level, fame = y[LEVEL] - user.usual_level, math.log(single(item.count + 1)) - user.usual_fame
    return lanes(level, fame, direction(state, y))


@step
def direction(state: State, y: Vector) -> Vector:
    """The unit vector from the typical item's factors toward these."""
    factors = lanes(0.0, 0.0, y - load(state.priors[ITEMS].typical))
    return factors * (1.0 / math.sqrt(factors @ factors + FAINT))


@step
def lean(user: Record, traits: Vector, error: float) -> None:
    """Take in a rating that `user.count` does not yet include."""
    if user.count:
        store(
            user.leaning, load(user.leaning) * (1 - LEANING_RATE) + traits * (LEANING_RATE * error)
        )
    rate = max(USUAL_RATE, 1.0 / (user.count + 1.0))
    user.usual_level += rate * traits[LEVEL]
    user.usual_fame += rate * traits[FAME]


@step
def kinship(item: Record, other: Record) -> float:
    """Near 1 for items with the same raters, such as editions of one product. Mostly near 0."""
    a, b = load(item.pulled), load(other.pulled)
    cosine_squared = max(a @ b, 0.0) ** 2 / ((a @ a) * (b @ b) + FAINT**2)
    near: float = cosine_squared**4
    return near
