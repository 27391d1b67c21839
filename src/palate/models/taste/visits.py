"""Visits: how a mood fades, what a user has just been doing, and what they were doing back then."""

import math
from typing import NamedTuple

from palate.compiled import Record, Table, step
from palate.history import History
from palate.history.entries import entries_of
from palate.models.taste.simd import single
from palate.models.taste.state import MOOD, State
from palate.models.taste.units import in_spreads

MOOD_VARIANCE = 0.05  # A visit's ratings lean together by about a fifth of a spread.
MOOD_KEPT = 0.997  # From one rating to the next. With no times, that is all the fading there is.
MOOD_SECONDS = 3600.0  # A pause of an hour halves a mood, and one of a day leaves a sixth.


class Visit(NamedTuple):
    """A user's circumstances at some time: their mood, and their two nearest ratings."""

    mood: float
    fade: float  # The share of the mood at the nearest rating that is left.
    gap: float  # Seconds to the nearest rating.
    last: float
    last_item: int
    earlier: float
    trend: float  # Recent ratings less the average.


@step
def gap_between(earlier: float, later: float) -> float:
    """Seconds from one time on to another, or 0 if either is missing."""
    return later - earlier if later > earlier else 0.0


@step
def mood_fade(gap: float) -> float:
    """The share of a mood that lasts to the next rating, `gap` seconds later."""
    return MOOD_KEPT / (1.0 + math.sqrt(gap / MOOD_SECONDS))


@step
def latest_visit(user: Record, time: float) -> Visit:
    """The circumstances at a time after all of the user's ratings."""
    gap = gap_between(user.time, time) if user.count else math.inf
    fade = mood_fade(gap)
    nearest = user.last, user.last_item, user.earlier
    return Visit(fade * user.mean[MOOD], fade, gap, *nearest, user.recent - user.average)


@step
def past_visit(state: State, history: History, user: int, time: float) -> Visit:
    """The circumstances at a time before the user's latest rating, from those on either side."""
    entries = entries_of(history, user)
    following = min(first_after(entries, time), len(entries) - 1)
    before, after = entries[max(following - 1, 0)], entries[following]
    since = gap_between(before.time, time) if following else math.inf
    until = gap_between(time, after.time)

    # Moods are a Markov chain, so the two neighbours say all that is known of one between them.
    a, b = mood_fade(since), mood_fade(until)
    left, right = state.traces[before.serial].mood, state.traces[after.serial].mood
    mood = (a * (1.0 - b * b) * left + b * (1.0 - a * a) * right) / (1.0 - a * a * b * b)

    near, far = (before, after) if since <= until else (after, before)
    nearest = in_spreads(state, near.rating), near.item, in_spreads(state, far.rating)
    return Visit(mood, max(a, b), min(since, until), *nearest, single(0.0))


@step
def first_after(entries: Table, time: float) -> int:
    """The position of the first entry that is later than `time`."""
    low, high = 0, len(entries)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if entries[middle].time > time else (middle + 1, high)
    return low
