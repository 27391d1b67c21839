"""One user's or item's Gaussian belief, and the steps of a Kalman filter on it."""

import math

from palate.compiled import Record, step
from palate.models.taste.simd import Symmetric, Vector, diagonal, filled, square, store, with_lane
from palate.models.taste.state import LEVEL, MOOD

# The variance that each rating adds, so that no belief ever stops following a change.
LEVEL_DRIFT = 1.5e-5
FACTOR_DRIFT = 2e-6


@step
def lanes(level: float, mood: float, factors: Vector) -> Vector:
    """`factors` with its first two lanes replaced."""
    return with_lane(with_lane(factors, LEVEL, level), MOOD, mood)


@step
def slope(partner: Vector, mood: float) -> Vector:
    """h: how a rating changes with each lane of a belief, given the partner's mean."""
    return lanes(1.0, mood, partner)


@step
def drifted(covariance: Symmetric, fresh_mood: float) -> Symmetric:
    """P + Q."""
    return covariance + diagonal(lanes(LEVEL_DRIFT, fresh_mood, filled(FACTOR_DRIFT)))


@step
def faded(covariance: Symmetric, fade: float, mood_variance: float) -> Symmetric:
    """F P Fᵀ + Q, where F keeps only `fade` of the mood, and Q brings in a fresh one."""
    kept = with_lane(filled(1.0), MOOD, fade)
    return drifted(covariance * square(kept), mood_variance * (1.0 - fade * fade))


@step
def absorb(
    row: Record,
    mean: Vector,
    covariance: Symmetric,
    leverage: Vector,
    error: float,
    variance: float,
) -> None:
    """The Kalman update. `leverage` is P h, and `variance` is the one that `error` should have."""
    store(row.mean, mean + leverage * (error / variance))
    store(row.covariance, covariance - square(leverage * (1.0 / math.sqrt(variance))))


@step
def narrowed(prior_variance: float, certainty: float) -> float:
    """The variance of a belief in one number, once ratings have added to its precision."""
    return prior_variance / (1.0 + prior_variance * certainty)
