"""The compiled steps of both taste models, which join the filter to the head."""

import math

from palate.compiled import Record, quick_kernel, step, wide
from palate.history import STRANGER, History
from palate.history.entries import entries_of
from palate.models import contract
from palate.models.contract import Guess, implements
from palate.models.taste.echo import echo
from palate.models.taste.filter import revise, update
from palate.models.taste.forecast import forecast, parts_of
from palate.models.taste.habits import amend, nearness, remember
from palate.models.taste.head import half_range, judge, train
from palate.models.taste.leanings import lean, traits_of
from palate.models.taste.signals import deviation_of, signals_of
from palate.models.taste.simd import load, store
from palate.models.taste.state import MOOD, State
from palate.models.taste.units import in_spreads, track_units, voice_of
from palate.models.taste.visits import Visit, gap_between, latest_visit, mood_fade, past_visit
from palate.prefetching import prefetch

PRESENT = 3600.0  # Seconds around the rating that was learned last: about a visit.
DISTANT_TRUST = 0.45  # About half of what the head knows holds for any of a user's ratings.


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    overall, thought = state.overall[0], state.scratch[0]
    _think(state, history, user, item, time, _visit(state, history, user, time))
    trust = _trust(state, history, user, time)
    spreads = thought.total + trust * thought.shift
    if _is_past(state, history, user, time):
        spreads += echo(state, history, user, load(thought.y), time)
    rating = overall.centre + overall.spread * spreads
    half = overall.spread * half_range(state.head[0], thought, trust)
    return Guess(rating, rating - half, rating + half)


@implements(contract.learn, State)
def learn(state: State, history: History, user: int, position: int) -> None:
    entry = entries_of(history, user)[position]
    if math.isnan(state.overall[0].withdrawn):
        is_last = position == history.users[user].count - 1
        newest = is_last and not _is_past(state, history, user, entry.time)
        _learn_pair(state, history, user, entry, newest)
    else:
        _learn_replacement(state, history, user, entry)
    state.scratch[0].user = STRANGER


@implements(contract.unlearn, State)
def unlearn(state: State, history: History, user: int, position: int) -> None:
    """Note the rating, for `learn` to replace. If none follows, the user is rebuilt instead."""
    overall, entry = state.overall[0], entries_of(history, user)[position]
    overall.withdrawn, overall.withdrawn_time = entry.rating, entry.time
    overall.withdrawn_was_last = position == history.users[user].count - 1
    trace = state.traces[entry.serial]
    trace.mood = trace.error = 0.0


@implements(contract.expect, State)
def expect(state: State, user: int, item: int) -> None:
    prefetch(state.users, user)
    prefetch(state.items, item)


@quick_kernel
def terms(
    state: State, history: History, user: int, item: int, time: float
) -> tuple[float, float, float, float, float, float]:
    """The forecast in rating units: overall level, item, user, mood, genres and factors."""
    overall, mood = state.overall[0], _visit(state, history, user, time).mood
    expected = forecast(state, history, user, item, mood)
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
def _think(state: State, history: History, user: int, item: int, time: float, visit: Visit) -> None:
    """Run the filter's forecast and the head, and leave the result in `scratch`."""
    thought, user_row, item_row = state.scratch[0], state.users[user], state.items[item]
    expected = forecast(state, history, user, item, visit.mood)
    store(thought.x, expected.user)
    store(thought.y, expected.item)
    store(thought.traits, traits_of(state, user_row, item_row, expected.item))
    thought.user, thought.item, thought.time = user, item, time
    thought.total, thought.fade = expected.total, visit.fade
    thought.deviation = deviation_of(user_row, item_row, visit)
    judge(state.head[0], signals_of(state, thought, expected, visit), thought)


@step
def _is_about(thought: Record, user: int, item: int, time: float) -> bool:
    same_time = thought.time == time or (math.isnan(thought.time) and math.isnan(time))
    same: bool = same_time and thought.user == user and thought.item == item
    return same


@step
def _trust(state: State, history: History, user: int, time: float) -> float:
    """How far the head applies. It learns to predict a user's very next rating.

    The further a time is from the present, the more ratings may lie between, unseen.
    """
    overall, known = state.overall[0], state.users[user].count > 0
    if _is_past(state, history, user, time):
        return DISTANT_TRUST
    distance = abs(time - overall.time)
    present = 1.0 * known if math.isnan(distance) else nearness(distance, PRESENT)
    # First ratings run high, and a distant prediction stands for all that a stranger will give.
    distant: float = DISTANT_TRUST if known else overall.newcomer_share
    return present + (1.0 - present) * distant


@step
def _learn_pair(state: State, history: History, user: int, entry: Record, newest: bool) -> None:
    """A rating that is not the user's `newest` arrived late, and is no part of their visit."""
    item, rating, time = wide(entry.item), entry.rating, entry.time
    thought, user_row, trace = state.scratch[0], state.users[user], state.traces[entry.serial]
    if not (newest and _is_about(thought, user, item, time)):
        _think(state, history, user, item, time, latest_visit(user_row, time))
    error = in_spreads(state, rating) - thought.total
    if newest:
        train(state.head[0], thought, error, voice_of(user_row))
    else:
        error += thought.x[MOOD]
    update(state, history, thought, error, newest)

    track_units(state, history, user_row, rating)
    remember(state, history, state.items[item], entry, error)
    if newest:
        lean(user_row, load(thought.traits), error)
        remember(state, history, user_row, entry, error)
        state.overall[0].time = time
        trace.mood, trace.error = user_row.mean[MOOD], error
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
    if _is_past(state, history, user, time):
        return past_visit(state, history, user, time)
    return latest_visit(state.users[user], time)


@step
def _is_past(state: State, history: History, user: int, time: float) -> bool:
    row = state.users[user]
    past: bool = time < row.time and row.count > 0 and history.users[user].count > 0
    return past
