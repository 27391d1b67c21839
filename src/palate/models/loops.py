"""The compiled loops that run any model: one rating, a batch, or a scored stream."""

from typing import Any, NamedTuple

import numpy as np

from palate.compiled import Floats, Indices, Table, kernel, quick_kernel, record, step, wide
from palate.history import History
from palate.history.entries import ABSENT, entries_of, expect_entry, insert, position_of, remove
from palate.history.growth import make_room
from palate.models.contract import Guess, expect, learn, predict, unlearn

AHEAD = 4  # Ratings. Learning that many takes as long as a fetch from main memory.

# What became of a rating.
IGNORED, MOVED, REPLACED, LATE, NEW, NO_ROOM = range(6)

# `known_user` and `known_item` count the ratings that each had when the guess was made.
GUESS = record(rating="f8", low="f8", high="f8", known_user="i4", known_item="i4")


class Batch(NamedTuple):
    """Ratings as kernels take them: indices in place of ids."""

    users: Indices
    items: Indices
    ratings: Floats
    times: Floats

    @classmethod
    def of(cls, *columns: Any) -> "Batch":
        """A batch of plain arrays. A read-only or strided one would compile every loop again."""
        kinds = zip(columns, ("i4", "i4", "f8", "f8"), strict=True)
        return cls._make(np.require(column, kind, ["C", "A", "W"]) for column, kind in kinds)

    def rows(self, start: int, stop: int) -> "Batch":
        return Batch(*(column[start:stop] for column in self))  # type: ignore[arg-type]


@step
def guess(state: Any, history: History, user: int, item: int, time: float) -> Guess:
    """The model's prediction, clipped to the scale."""
    rating, low, high = predict(state, history, user, item, time)
    return Guess(clipped(history, rating), clipped(history, low), clipped(history, high))


@step
def rate(
    state: Any, history: History, positional: bool, user: int, item: int, rating: float, time: float
) -> int:
    """Apply one rating to the history and the model, and say what became of it."""
    totals = history.totals[0]
    outcome, serial = NEW, totals.learned
    position = position_of(history, user, item)
    if position != ABSENT:
        stored = entries_of(history, user)[position]
        if time < stored.time or (rating == stored.rating and not time > stored.time):
            return IGNORED
        outcome = REPLACED
        if rating == stored.rating:
            outcome, serial = MOVED, stored.serial
        if outcome == REPLACED or positional:
            unlearn(state, history, user, position)
        remove(history, user, position)
    elif not make_room(history, user):
        return NO_ROOM

    position = insert(history, user, item, rating, time, serial)
    if outcome != MOVED or positional:
        learn(state, history, user, position)
    totals.learned += outcome != MOVED
    return LATE if outcome == NEW and position < history.users[user].count - 1 else outcome


@quick_kernel
def guess_one(
    state: Any, history: History, user: int, item: int, time: float
) -> tuple[float, float, float, bool, bool]:
    """A guess, and whether the user and the item have ratings."""
    rating, low, high = guess(state, history, user, item, time)
    return rating, low, high, history.users[user].count > 0, history.items[item].count > 0


@kernel
def guess_all(state: Any, history: History, pairs: Batch, guesses: Table) -> None:
    for row in range(len(guesses)):
        _guess_row(state, history, pairs, row, guesses)


@kernel
def rate_all(
    state: Any,
    history: History,
    positional: bool,
    batch: Batch,
    until: int,
    outcomes: Table,
    guesses: Table,
) -> int:
    """Apply ratings until `until` have ever been learned, and say how many rows that took.

    Unless `guesses` is empty, each rating is predicted just before it is learned.
    """
    for row in range(len(outcomes)):
        if history.totals[0].learned >= until:
            return row
        _look_ahead(state, history, batch, min(row + AHEAD, len(outcomes) - 1))
        if len(guesses):
            _guess_row(state, history, batch, row, guesses)
        user, item = wide(batch.users[row]), wide(batch.items[row])
        outcomes[row] = rate(
            state, history, positional, user, item, batch.ratings[row], batch.times[row]
        )
    return len(outcomes)


@kernel
def unrate_all(state: Any, history: History, user: int, items: Indices) -> int:
    """Remove the user's ratings of these items, and say how many there were."""
    removed = 0
    for item in items:
        position = position_of(history, user, wide(item))
        if position != ABSENT:
            unlearn(state, history, user, position)
            remove(history, user, position)
            removed += 1
    return removed


@step
def _look_ahead(state: Any, history: History, batch: Batch, row: int) -> None:
    user, item = wide(batch.users[row]), wide(batch.items[row])
    expect_entry(history, user, item)
    expect(state, user, item)


@step
def _guess_row(state: Any, history: History, pairs: Batch, row: int, guesses: Table) -> None:
    user, item, out = wide(pairs.users[row]), wide(pairs.items[row]), guesses[row]
    out.rating, out.low, out.high = guess(state, history, user, item, pairs.times[row])
    out.known_user, out.known_item = history.users[user].count, history.items[item].count


@step
def clipped(history: History, rating: float) -> float:
    """The nearest value on the scale. NaN stays NaN."""
    low: float = history.totals[0].low
    high: float = history.totals[0].high
    return low if rating < low else min(rating, high)
