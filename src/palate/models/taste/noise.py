"""Noise: the variance of a rating that would remain if every belief were certain.

It is the usual noise, times a factor for the user and one for the item.
"""

from palate.compiled import Record, step
from palate.models.taste.state import State
from palate.models.taste.units import voice_of

USUAL_RATE = 0.0003  # The usual noise is an average over some thousands of ratings.
LEAST_USUAL = 0.05  # Keeps the gains finite on ratings that never vary.
FACTOR_PRIOR = 120.0  # Imagined ratings of usual noise: a variance takes many to pin down.
FACTOR_MEMORY = 1000.0  # Ratings, after which the oldest start to be forgotten.
LEAST_FACTOR = 0.15  # So that someone who always gives one rating is not taken for an oracle.
WILDEST = 9.0  # An error beyond three deviations says no more about the noise than one of three.


@step
def noise_of(state: State, user: Record, item: Record) -> float:
    noise: float = state.overall[0].noise * noise_factor(user, item)
    return noise


@step
def noise_factor(user: Record, item: Record) -> float:
    factor: float = (1.0 + user.excess_noise) * (1.0 + item.excess_noise)
    return factor


@step
def track_noise(state: State, user: Record, item: Record, error: float, variance: float) -> None:
    """Move all three so that squared errors come to average the variances expected of them."""
    overall, rate = state.overall[0], USUAL_RATE * voice_of(user)
    square = min(error * error, WILDEST * variance)
    overall.squared_error += rate * (square / noise_factor(user, item) - overall.squared_error)
    excess = square / variance - 1.0
    overall.noise = max(overall.noise * (1.0 + rate * excess), LEAST_USUAL)
    _track_factor(user, excess)
    _track_factor(item, excess)


@step
def _track_factor(row: Record, excess: float) -> None:
    rate = 1.0 / (FACTOR_PRIOR + min(row.count + 1.0, FACTOR_MEMORY))
    row.excess_noise = max((1.0 + row.excess_noise) * (1.0 + rate * excess), LEAST_FACTOR) - 1.0
