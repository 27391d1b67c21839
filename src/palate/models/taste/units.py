"""The usual rating and the usual deviation, which let one set of constants serve every scale."""

import math

from palate.compiled import Record, step
from palate.history import History
from palate.models.taste.simd import single
from palate.models.taste.state import State

IMAGINED_RATINGS = 3.0  # They are spread about the middle of the scale, and come before any other.
LEAST_SPREAD = 0.05  # Of the scale's width, so that a run of equal ratings cannot magnify the next.
FULL_VOICE = 200.0  # Ratings, after which an account counts for ever less.


@step
def in_spreads(state: State, rating: float) -> float:
    overall = state.overall[0]
    spreads: float = single((rating - overall.centre) / overall.spread)
    return spreads


@step
def voice_of(user: Record) -> float:
    """The weight of a user's next rating in what all share, so that no account can drown it."""
    voice: float = min(1.0, FULL_VOICE / (user.count + 1.0))
    return voice


@step
def track_units(state: State, history: History, user: Record, rating: float) -> None:
    """Welford's weighted update of a mean and a variance."""
    overall, totals, voice = state.overall[0], history.totals[0], voice_of(user)
    overall.weight += voice
    rate, deviation = voice / overall.weight, rating - overall.centre
    overall.centre += rate * deviation
    spread = math.sqrt((1.0 - rate) * (overall.spread**2 + rate * deviation**2))
    overall.spread = max(spread, LEAST_SPREAD * (totals.high - totals.low))
    overall.newcomer_share += rate * ((user.count == 0) - overall.newcomer_share)
