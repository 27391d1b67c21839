"""One user's or item's Gaussian belief, and the steps of a Kalman filter on it."""

import math
from typing import NamedTuple

from palate.compiled import Record, step
from palate.models.taste.simd import Matrix, Vector, diagonal, filled, load, outer, store, with_lane
from palate.models.taste.state import LEVEL, MOOD


class Motion(NamedTuple):
    """How a belief changes from one rating to the next."""

    fade: float  # The share of the mood that is left.
    mood_variance: float
    level_drift: float
    factor_drift: float


@step
def lanes(level: float, mood: float, factors: Vector) -> Vector:
    """`factors` with its first two lanes replaced."""
    return with_lane(with_lane(factors, LEVEL, level), MOOD, mood)


@step
def slope(partner: Vector) -> Vector:
    """h: how a rating changes with each lane of a belief, given the partner's mean."""
    return lanes(1.0, 1.0, partner)


@step
def moved_covariance(row: Record, motion: Motion) -> Matrix:
    """F P Fᵀ + Q: the covariance once the mood has faded and the rest has drifted."""
    kept = with_lane(filled(1.0), MOOD, motion.fade)
    fresh_mood = motion.mood_variance * (1.0 - motion.fade * motion.fade)
    drift = lanes(motion.level_drift, fresh_mood, filled(motion.factor_drift))
    return load(row.covariance) * outer(kept, kept) + diagonal(drift)


@step
def absorb(
    row: Record, mean: Vector, covariance: Matrix, leverage: Vector, error: float, variance: float
) -> None:
    """The Kalman update. `leverage` is P h, and `variance` is the one that `error` should have."""
    store(row.mean, mean + leverage * (error / variance))
    half = leverage * (1.0 / math.sqrt(variance))  # So that P stays symmetric to the last bit.
    store(row.covariance, covariance - outer(half, half))


@step
def narrowed(prior_variance: float, certainty: float) -> float:
    """The variance of a belief in one number, once ratings have added to its precision."""
    return prior_variance / (1.0 + prior_variance * certainty)
