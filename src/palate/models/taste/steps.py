"""The compiled steps of both taste models, which join the filter to the head."""

import math

from palate.compiled import Record, quick_kernel, step, wide
from palate.history import History
from palate.history.entries import entries_of
from palate.models import contract
from palate.models.contract import Guess, implements
from palate.models.taste.filter import revise, update
from palate.models.taste.forecast import forecast, parts_of
from palate.models.taste.habits import amend, remember
from palate.models.taste.head import half_range, judge, train
from palate.models.taste.state import MOOD, State
from palate.models.taste.units import in_spreads, track_units, voice_of
from palate.models.taste.visits import Visit, gap_between, latest_visit, mood_fade, past_visit

PAST_TRUST = 0.4  # In the head, for a time whose mood already allows for the ratings around it.


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    overall, row = state.overall[0], state.users[user]
    visit = _visit(state, history, user, time)
    expected = forecast(state, history, user, item, visit.mood, time)
    verdict = judge(state, row, state.items[item], expected, visit, time)
    # The head predicts a user's next rating. For a stranger that is their first, which runs high,
    # but the prediction has to stand for all that they will give.
    trust = PAST_TRUST if _is_past(history, row, user, time) else 1.0
    trust = trust if row.count else overall.newcomer_share
    rating = overall.centre + overall.spread * (expected.total + trust * verdict.shift)
    half = overall.spread * half_range(state.head[0], verdict, trust)
    return Guess(rating, rating - half, rating + half)


@implements(contract.learn, State)
def learn(state: State, history: History, user: int, position: int) -> None:
    entry = entries_of(history, user)[position]
    if math.isnan(state.overall[0].withdrawn):
        _learn_pair(state, history, user, entry, position == history.users[user].count - 1)
    else:
        _learn_replacement(state, history, user, entry)


@implements(contract.unlearn, State)
def unlearn(state: State, history: History, user: int, position: int) -> None:
    """Note the rating, for `learn` to replace. If none follows, the user is rebuilt instead."""
    overall, entry = state.overall[0], entries_of(history, user)[position]
    overall.withdrawn, overall.withdrawn_time = entry.rating, entry.time
    overall.withdrawn_was_last = position == history.users[user].count - 1
    trace = state.traces[entry.serial]
    trace.mood = trace.error = 0.0


@quick_kernel
def terms(
    state: State, history: History, user: int, item: int, time: float
) -> tuple[float, float, float, float, float, float]:
    """The forecast in rating units: overall level, item, user, mood, genres and factors."""
    overall, mood = state.overall[0], _visit(state, history, user, time).mood
    expected = forecast(state, history, user, item, mood, time)
    parts, genres = parts_of(state, expected), expected.genre_level + expected.liking
    level = expected.total - (parts.item + parts.user + mood + genres + parts.affinity)
    unit = overall.spread
    return (
        overall.centre + unit * level,
        unit * parts.item,
        unit * parts.user,
        unit * mood,
        unit * genres,
        unit * parts.affinity,
    )


@step
def _learn_pair(state: State, history: History, user: int, entry: Record, newest: bool) -> None:
    """A rating that is not the user's `newest` arrived late, and is no part of their visit."""
    item, rating, time = wide(entry.item), entry.rating, entry.time
    user_row, item_row, trace = state.users[user], state.items[item], state.traces[entry.serial]
    visit = latest_visit(user_row, time)
    expected = forecast(state, history, user, item, visit.mood if newest else 0.0, time)
    error = in_spreads(state, rating) - expected.total
    if newest:
        verdict = judge(state, user_row, item_row, expected, visit, time)
        train(state.head[0], verdict, error, voice_of(user_row))

    update(state, history, user, item, time, expected, error, visit.fade if newest else 1.0, newest)
    trace.mood, trace.error = user_row.mean[MOOD] if newest else 0.0, error
    track_units(state, history, user_row, rating)
    remember(
        state,
        history,
        item_row,
        rating,
        error,
        max(time, item_row.time) if item_row.count else time,
    )
    if newest:
        remember(state, history, user_row, rating, error, time)
    else:
        user_row.count += 1


@step
def _learn_replacement(state: State, history: History, user: int, entry: Record) -> None:
    overall, user_row, item_row = state.overall[0], state.users[user], state.items[entry.item]
    old, new, was_last = overall.withdrawn, entry.rating, overall.withdrawn_was_last
    fade = 1.0 if was_last else mood_fade(gap_between(overall.withdrawn_time, user_row.time))
    revise(state, history, user, wide(entry.item), (new - old) / overall.spread, fade)
    amend(state, history, user_row, old, new, was_last)
    amend(state, history, item_row, old, new, item_row.time == overall.withdrawn_time)
    overall.centre += voice_of(user_row) * (new - old) / overall.weight
    overall.withdrawn, overall.withdrawn_time = math.nan, 0.0


@step
def _visit(state: State, history: History, user: int, time: float) -> Visit:
    if _is_past(history, state.users[user], user, time):
        return past_visit(state, history, user, time)
    return latest_visit(state.users[user], time)


@step
def _is_past(history: History, row: Record, user: int, time: float) -> bool:
    past: bool = time < row.time and history.users[user].count > 0
    return past
