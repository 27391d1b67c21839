"""Rebuilding users from their ratings, with the items held still."""

import math

import numpy as np

from palate.compiled import Indices, Record, Table, kernel, record, step, wide
from palate.history import History
from palate.history.entries import entries_of, genres_of
from palate.models.taste.belief import slope
from palate.models.taste.filter import update_user
from palate.models.taste.forecast import Forecast, add_up, item_vector, pull_weight
from palate.models.taste.habits import remember
from palate.models.taste.leanings import lean, traits_of
from palate.models.taste.noise import noise_of
from palate.models.taste.simd import filled, load, store, with_lane
from palate.models.taste.state import GENRE_SLOTS, MOOD, USERS, State
from palate.models.taste.units import in_spreads
from palate.models.taste.visits import MOOD_VARIANCE, gap_between, mood_fade

# What the smoother's way out leaves for its way back.
WAYMARK = record(mood="f4", gain="f4")


def replay(state: State, history: History, users: Indices) -> None:
    """Work out the users' beliefs afresh, and their mood at each of their ratings."""
    _replay(state, history, users, np.empty(history.users["count"][users].max(), WAYMARK))


def rebuild(state: State, history: History, user: int) -> None:
    """Make the user's row anew from the ratings that are left, or blank if none is."""
    pull = state.users["pull"][user].copy()
    state.users[user : user + 1].view(np.uint8).fill(0)
    if history.users["count"][user]:
        state.users["pull"][user] = pull
        replay(state, history, np.array([user], np.int32))
        _recall_habits(state, history, user)


@kernel
def _replay(state: State, history: History, users: Indices, waymarks: Table) -> None:
    for user in users:
        row, entries = state.users[user], entries_of(history, wide(user))
        _return_to_prior(state, row, entries)
        _filter(state, history, wide(user), entries)
        _smooth_moods(state, history, wide(user), entries, waymarks)


@kernel
def _recall_habits(state: State, history: History, user: int) -> None:
    row = state.users[user]
    for entry in entries_of(history, user):
        item, error = state.items[entry.item], state.traces[entry.serial].error
        lean(row, traits_of(state, row, item, item_vector(state, history, wide(entry.item))), error)
        remember(state, history, row, entry, error)


@step
def _return_to_prior(state: State, user: Record, entries: Table) -> None:
    prior, pulled = state.priors[USERS], filled(0.0)
    for entry in entries:
        pulled += load(state.items[entry.item].pull)
    store(user.pulled, pulled)
    store(user.mean, load(prior.mean) + pulled * pull_weight(len(entries)))
    store(user.covariance, load(prior.covariance))
    for slot in range(GENRE_SLOTS):
        user.liking[slot], user.liking_certainty[slot] = 0.0, 0


@step
def _filter(state: State, history: History, user: int, entries: Table) -> None:
    row, time = state.users[user], math.nan
    for entry in entries:
        item, genres = state.items[entry.item], genres_of(history, wide(entry.item))
        fade, time = mood_fade(gap_between(time, entry.time)), entry.time
        expected = _forecast(state, history, user, wide(entry.item), fade)
        error = in_spreads(state, entry.rating) - expected.total
        others = noise_of(state, row, item) + item.doubt
        update_user(row, genres, expected.user, slope(expected.item, 1.0), error, fade, others)


@step
def _smooth_moods(state: State, history: History, user: int, entries: Table, marks: Table) -> None:
    """The mood at each rating, given those before and after it (Rauch, Tung and Striebel)."""
    mood, variance, time = 0.0, MOOD_VARIANCE, math.nan
    for position, entry in enumerate(entries):
        item, trace = wide(entry.item), state.traces[entry.serial]
        fade, time = mood_fade(gap_between(time, entry.time)), entry.time
        mood, widened = fade * mood, MOOD_VARIANCE + fade * fade * (variance - MOOD_VARIANCE)
        marks[position].mood, marks[position].gain = mood, fade * variance / widened
        error = in_spreads(state, entry.rating) - _forecast(state, history, user, item, 0.0).total
        gain = widened / (widened + noise_of(state, state.users[user], state.items[item]))
        mood, variance = mood + gain * (error - mood), widened * (1.0 - gain)
        trace.mood, trace.error = mood, error

    hindsight = 0.0
    for position in range(len(entries) - 1, -1, -1):
        trace = state.traces[entries[position].serial]
        trace.mood += hindsight
        trace.error -= trace.mood
        hindsight = marks[position].gain * (trace.mood - marks[position].mood)


@step
def _forecast(state: State, history: History, user: int, item: int, fade: float) -> Forecast:
    x, y = load(state.users[user].mean), item_vector(state, history, item)
    return add_up(state, history, user, item, with_lane(x, MOOD, fade * x[MOOD]), y)
