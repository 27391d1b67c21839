"""What the head is told about a pair."""

import math

from palate.compiled import Record, step
from palate.models.taste.belief import lanes
from palate.models.taste.forecast import Forecast, openness, parts_of
from palate.models.taste.habits import SAME, nearness
from palate.models.taste.leanings import FAME, kinship
from palate.models.taste.noise import noise_factor
from palate.models.taste.simd import Vector, filled, load, vector
from palate.models.taste.state import LEVEL, State
from palate.models.taste.visits import Visit, gap_between

STRANGENESS = 0.5  # The variance that an unknown user or item adds, as a share of the noise.
NOISIEST = 2.0  # A cap on excess noise, the one signal that has no bound of its own.
# A count or a gap is given as its nearness to 0 at several scales: a logarithm, but cheaper.
FEW, MANY = 3.0, 60.0  # Ratings.
MOMENT, MINUTES, DAY = 2.0, 100.0, 1e5  # Seconds.


@step
def deviation_of(user: Record, item: Record, visit: Visit) -> float:
    """From counts, which is far cheaper than reading two covariances, and outlasts a refit."""
    unknown = openness(user) + openness(item) + (1.0 - visit.fade * visit.fade) / 2
    return math.sqrt(noise_factor(user, item) + STRANGENESS * unknown)


@step
def signals_of(state: State, thought: Record, expected: Forecast, visit: Visit) -> Vector:
    """One number for each of the head's inputs. It centres and scales them itself."""
    user, item = state.users[thought.user], state.items[thought.item]
    total, parts = expected.total, parts_of(state, expected)
    known = 1.0 if user.count else 0.0
    last, at_once = known * (visit.last - total), nearness(visit.gap, MOMENT)
    traits = load(thought.traits)
    leaning = load(user.leaning) * traits
    of_forecast = (
        0.0,  # The lane of the bias.
        total,
        total * total,
        parts.user,
        visit.mood,
        parts.item + expected.genre_level,
        parts.affinity,
        expected.liking,
    )
    of_visit = (
        at_once,
        nearness(visit.gap, MINUTES),
        nearness(visit.gap, DAY),
        last,
        last * at_once,
        last * kinship(item, state.items[visit.last_item]),
        last if abs(visit.last - visit.earlier) < SAME else 0.0,
        visit.trend,
    )
    of_user = (
        nearness(user.count, FEW),
        min(user.excess_noise, NOISIEST),
        known * (user.average - total),
        user.top_share,
        user.repeat_share,
        user.haste,
    )
    of_leanings = (
        leaning[LEVEL],
        leaning[FAME],
        leaning @ lanes(0.0, 0.0, filled(1.0)),
        known * traits[FAME],
    )
    of_item = (
        nearness(item.count, FEW),
        nearness(item.count, MANY),
        min(item.excess_noise, NOISIEST),
        item.average - parts.item,
        item.top_share,
        item.last_error * nearness(gap_between(item.time, thought.time), DAY),
    )
    return vector(of_forecast + of_visit + of_user + of_leanings + of_item)
