"""The filter: one Kalman step shares a rating's error among the beliefs that made the forecast.

Each belief moves in proportion to its own variance. The user's vector keeps its full covariance,
and so does the item's. Covariances between beliefs are dropped (a decoupled extended filter).
"""

import math

from palate.compiled import Indices, Record, step
from palate.history import History
from palate.history.entries import genres_of
from palate.models.taste.belief import absorb, drifted, faded, narrowed, slope
from palate.models.taste.forecast import genre_share, genre_variance, slot_of
from palate.models.taste.noise import noise_of, track_noise
from palate.models.taste.simd import LANES, Vector, load, store
from palate.models.taste.state import FIRST_FACTOR, ITEMS, MOOD, USERS, State
from palate.models.taste.visits import MOOD_VARIANCE

LIKING_VARIANCE = 0.025  # People differ on a genre by about a sixth of a spread.
CERTAINTY_UNIT, MOST_UNITS = 1 / 64, 2**16 - 1  # Whole units fit a certainty into 16 bits.
OVERALL_DRIFT = 1e-7  # For each rating. Everyone together moves far more slowly than one person.
FIRST_FACTORS = 0.06  # Factors that are all 0 have no slope, so items start a little apart.
NEWCOMER_DOUBT = 1.8  # A prior fits those whom it was fitted to better than it fits a newcomer.


@step
def update(state: State, history: History, thought: Record, error: float, in_visit: bool) -> None:
    """Learn from a new pair. A rating that is not `in_visit` leaves the user's mood alone."""
    user, item = state.users[thought.user], state.items[thought.item]
    genres, x, y = genres_of(history, thought.item), load(thought.x), load(thought.y)
    _welcome(state, user, USERS)
    _welcome(state, item, ITEMS)

    covariance, g = drifted(load(item.covariance), 0.0), slope(x, 0.0)
    leverage = g @ covariance
    item.doubt = leverage @ g
    others = noise_of(state, user, item) + item.doubt + _shared_doubt(state, genres)

    mood, fade = user.mean[MOOD], thought.fade if in_visit else 1.0
    h = slope(y, 1.0 if in_visit else 0.0)
    variance = update_user(user, genres, x, h, error, fade, others)
    if not in_visit:
        user.mean[MOOD] = mood
    absorb(item, y, covariance, leverage, error, variance)
    _update_shared(state, genres, error, variance)
    track_noise(state, user, item, error, variance)

    store(user.pulled, load(user.pulled) + load(item.pull))
    store(item.pulled, load(item.pulled) + load(user.pull))
    if not item.count and not state.overall[0].refitted:
        for lane in range(FIRST_FACTOR, LANES):
            item.mean[lane] += FIRST_FACTORS * _jitter(thought.item * LANES + lane)


@step
def update_user(
    user: Record, genres: Indices, x: Vector, h: Vector, error: float, fade: float, others: float
) -> float:
    """The user's share of the step. Gives the error's variance, of which `others` is not theirs."""
    covariance = faded(load(user.covariance), fade, MOOD_VARIANCE)
    leverage, share = h @ covariance, genre_share(len(genres))
    variance: float = others + leverage @ h
    for genre in genres:
        variance += share * share * _liking_variance(user, slot_of(genre))

    absorb(user, x, covariance, leverage, error, variance)
    for genre in genres:
        slot = slot_of(genre)
        leverage_of_liking = share * _liking_variance(user, slot)
        user.liking[slot] += leverage_of_liking * error / variance
        gained = share * share / (variance - share * leverage_of_liking) / CERTAINTY_UNIT
        user.liking_certainty[slot] = min(user.liking_certainty[slot] + gained + 0.5, MOST_UNITS)
    return variance


@step
def revise(
    state: State, history: History, user: int, item: int, change: float, fade: float
) -> None:
    """Change a rating that was learned, of whose mood `fade` is left.

    A covariance does not depend on the ratings' values, and a mean is linear in each of them, with
    the slope P h / noise. So the means move and nothing is counted twice.
    """
    user_row, item_row, genres = state.users[user], state.items[item], genres_of(history, item)
    x, y = load(user_row.mean), load(item_row.mean)
    h, g = slope(y, fade), slope(x, 0.0)
    user_leverage, item_leverage = h @ load(user_row.covariance), g @ load(item_row.covariance)
    # Neither belief may move by more than the change, as it could if it has drifted since.
    noise = max(noise_of(state, user_row, item_row), user_leverage @ h, item_leverage @ g)
    store(user_row.mean, x + user_leverage * (change / noise))
    store(item_row.mean, y + item_leverage * (change / noise))
    pace = genre_share(len(genres)) * change / noise
    for genre in genres:
        user_row.liking[slot_of(genre)] += pace * _liking_variance(user_row, slot_of(genre))
        state.genres[genre].level += pace * genre_variance(state.genres[genre])


@step
def _welcome(state: State, row: Record, side: int) -> None:
    """A first rating starts from the prior's covariance. The forecast has supplied its mean."""
    if not row.count:
        doubt = NEWCOMER_DOUBT if state.overall[0].refitted else 1.0
        store(row.covariance, load(state.priors[side].covariance) * doubt)


@step
def _shared_doubt(state: State, genres: Indices) -> float:
    """The variance that the overall level and the genres' levels add to a forecast."""
    total = 0.0
    for genre in genres:
        total += genre_variance(state.genres[genre])
    doubt: float = state.overall[0].level_variance + total / max(len(genres), 1)
    return doubt


@step
def _update_shared(state: State, genres: Indices, error: float, variance: float) -> None:
    overall, share = state.overall[0], genre_share(len(genres))
    overall.level += overall.level_variance * error / variance
    overall.level_variance += OVERALL_DRIFT - overall.level_variance**2 / variance
    for genre in genres:
        row = state.genres[genre]
        leverage = share * genre_variance(row)
        row.level += leverage * error / variance
        row.certainty += share * share / (variance - share * leverage)


@step
def _liking_variance(user: Record, slot: int) -> float:
    return narrowed(LIKING_VARIANCE, CERTAINTY_UNIT * user.liking_certainty[slot])


@step
def _jitter(key: int) -> float:
    """A number of mean 0 and variance 1 that looks random, and depends only on the key."""
    for _ in range(3):
        key = ((key ^ (key >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
    return (key / 2**32 - 0.5) * math.sqrt(12.0)
