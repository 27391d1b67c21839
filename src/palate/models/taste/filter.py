"""The filter: one Kalman step shares a rating's error among the beliefs that made the forecast.

Each belief moves in proportion to its own variance. The user's vector keeps its full covariance,
and so does the item's. Covariances between beliefs are dropped (a decoupled extended filter).
"""

import math

from palate.compiled import Indices, Record, step
from palate.history import History
from palate.history.entries import genres_of
from palate.models.taste.belief import Motion, absorb, lanes, moved_covariance, narrowed, slope
from palate.models.taste.forecast import (
    Forecast,
    buzz_fade,
    genre_share,
    genre_variance,
    noise_of,
    slot_of,
)
from palate.models.taste.habits import track_noise
from palate.models.taste.simd import LANES, Vector, load, store, with_lane
from palate.models.taste.state import FIRST_FACTOR, ITEMS, MOOD, USERS, State
from palate.models.taste.units import voice_of
from palate.models.taste.visits import MOOD_VARIANCE

BUZZ_VARIANCE = 0.006  # Of an item's mood, which is slight beside a user's.
# The variance that each rating adds, so that no belief ever stops following a change.
USER_DRIFT = 2e-5
ITEM_DRIFT = 1e-5
USER_FACTOR_DRIFT = 1e-5
ITEM_FACTOR_DRIFT = 1e-6
OVERALL_DRIFT = 1e-7

FIRST_FACTORS = 0.03  # Factors that are all 0 have no slope, so items start a little apart.
NEWCOMER_DOUBT = 1.4  # A prior fits those whom it was fitted to better than it fits a newcomer.
NOISE_RATE = 0.0005  # The usual noise is an average over some thousands of ratings.
LEAST_OVERALL_NOISE = 0.05  # Keeps the gains finite on ratings that never vary.
WILDEST = 9.0  # An error beyond three deviations says no more about the noise than one of three.


@step
def update(
    state: State, history: History, user: int, item: int, time: float,
    expected: Forecast, error: float, fade: float, in_visit: bool,
) -> None:  # fmt: skip
    """Learn from a new pair. A rating that is not `in_visit` leaves the user's mood alone."""
    overall, user_row, item_row = state.overall[0], state.users[user], state.items[item]
    genres = genres_of(history, item)
    if not user_row.count:
        store(user_row.covariance, load(state.priors[USERS].covariance) * NEWCOMER_DOUBT)
    if not item_row.count:
        store(item_row.covariance, load(state.priors[ITEMS].covariance) * NEWCOMER_DOUBT)

    motion = Motion(buzz_fade(item_row, time), BUZZ_VARIANCE, ITEM_DRIFT, ITEM_FACTOR_DRIFT)
    covariance = moved_covariance(item_row, motion)
    leverage = slope(expected.user) @ covariance
    item_row.doubt = leverage @ slope(expected.user)
    others = noise_of(state, user_row, item_row) + item_row.doubt + _shared_doubt(state, genres)
    h = lanes(1.0, 1.0 if in_visit else 0.0, expected.item)
    mood = user_row.mean[MOOD]
    variance = update_user(state, user_row, genres, expected.user, h, error, fade, others)
    if not in_visit:
        user_row.mean[MOOD] = mood
    absorb(item_row, expected.item, covariance, leverage, error, variance)
    _update_shared(state, genres, error, variance)

    store(user_row.pulled, load(user_row.pulled) + load(item_row.pull))
    store(item_row.pulled, load(item_row.pulled) + load(user_row.pull))
    if not item_row.count and not overall.refitted:
        for lane in range(FIRST_FACTOR, LANES):
            item_row.mean[lane] += FIRST_FACTORS * _jitter(item * LANES + lane)

    surprise = min(error * error / variance, WILDEST)
    noise = overall.noise * (1.0 + NOISE_RATE * voice_of(user_row) * (surprise - 1.0))
    overall.noise = max(noise, LEAST_OVERALL_NOISE)
    track_noise(user_row, surprise)
    track_noise(item_row, surprise)


@step
def update_user(
    state: State, user: Record, genres: Indices,
    mean: Vector, h: Vector, error: float, fade: float, others: float,
) -> float:  # fmt: skip
    """The user's share of the step. Gives the error's variance, of which `others` is not theirs."""
    covariance = moved_covariance(user, Motion(fade, MOOD_VARIANCE, USER_DRIFT, USER_FACTOR_DRIFT))
    leverage, share = h @ covariance, genre_share(len(genres))
    variance: float = others + leverage @ h
    for genre in genres:
        variance += share * share * _liking_variance(state, user, slot_of(genre))

    absorb(user, mean, covariance, leverage, error, variance)
    for genre in genres:
        slot = slot_of(genre)
        leverage_of_liking = share * _liking_variance(state, user, slot)
        user.liking[slot] += leverage_of_liking * error / variance
        user.liking_certainty[slot] += share * share / (variance - share * leverage_of_liking)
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
    h, g = with_lane(slope(y), MOOD, fade), with_lane(slope(x), MOOD, 0.0)
    user_leverage, item_leverage = h @ load(user_row.covariance), g @ load(item_row.covariance)
    # Neither belief may move by more than the change, as it could if it has drifted since.
    noise = max(noise_of(state, user_row, item_row), user_leverage @ h, item_leverage @ g)
    store(user_row.mean, x + user_leverage * (change / noise))
    store(item_row.mean, y + item_leverage * (change / noise))
    pace = genre_share(len(genres)) * change / noise
    for genre in genres:
        user_row.liking[slot_of(genre)] += pace * _liking_variance(state, user_row, slot_of(genre))
        state.genres[genre].level += pace * genre_variance(state.genres[genre])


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
def _liking_variance(state: State, user: Record, slot: int) -> float:
    return narrowed(state.overall[0].liking_variance, user.liking_certainty[slot])


@step
def _jitter(key: int) -> float:
    """A number of mean 0 and variance 1 that looks random, and depends only on the key."""
    for _ in range(3):
        key = ((key ^ (key >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
    return (key / 2**32 - 0.5) * math.sqrt(12.0)
