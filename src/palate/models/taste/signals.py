"""What the head is told about a pair."""

import math

from palate.compiled import Record, step
from palate.models.taste.forecast import Forecast, openness, parts_of
from palate.models.taste.habits import SAME, nearness
from palate.models.taste.noise import noise_factor
from palate.models.taste.simd import Vector, vector
from palate.models.taste.state import State
from palate.models.taste.visits import Visit, gap_between

STRANGENESS = 0.5  # The variance that an unknown user or item adds, as a share of the noise.


@step
def deviation_of(user: Record, item: Record, visit: Visit) -> float:
    """From counts, which is far cheaper than reading two covariances, and outlasts a refit."""
    unknown = openness(user) + openness(item) + (1.0 - visit.fade * visit.fade) / 2
    return math.sqrt(noise_factor(user, item) + STRANGENESS * unknown)


@step
def signals_of(
    state: State, user: Record, item: Record, expected: Forecast, visit: Visit, time: float
) -> Vector:
    """What the head sees. Counts and gaps come at several scales, in place of their logarithms."""
    total, parts = expected.total, parts_of(state, expected)
    known = 1.0 if user.count else 0.0
    last, earlier = known * (visit.last - total), known * (visit.earlier - total)
    seconds, minutes = nearness(visit.gap, 2.0), nearness(visit.gap, 100.0)
    forecast = (
        0.0,  # The lane of the bias.
        total,
        2.0 * parts.user,
        4.0 * visit.mood,
        2.0 * (parts.item + expected.genre_level),
        2.0 * parts.affinity,
        4.0 * expected.liking,
    )
    of_visit = (
        2.0 * seconds,
        2.0 * minutes,
        2.0 * nearness(visit.gap, 1e5),
        last,
        seconds * last,
        last if abs(visit.last - visit.earlier) < SAME else 0.0,
        0.5 * earlier,
        0.5 * visit.last_error,
        0.5 * minutes * visit.last_error,
        0.5 * visit.earlier_error,
        2.0 * visit.trend,
    )
    of_user = (
        2.0 * nearness(user.count, 3.0),
        2.0 * nearness(user.count, 60.0),
        2.0 * min(user.excess_noise, 2.0),
        known * (user.average - total),
        3.0 * user.top_share,
        3.0 * user.repeat_share,
        2.0 * nearness(user.streak, 10.0),
        2.0 * user.haste,
    )
    of_item = (
        2.0 * nearness(item.count, 3.0),
        2.0 * nearness(item.count, 60.0),
        2.0 * min(item.excess_noise, 2.0),
        item.average - parts.item,
        2.0 * item.top_share,
        0.5 * item.last_error * nearness(gap_between(item.time, time), 1e5),
    )
    return vector(forecast + of_visit + of_user + of_item)
