"""TimeFly: cut a user's history into cycles, and predict from the cycle most like the item.

Each cycle keeps its sums. A new rating nudges the edges between cycles, and only the entries that
an edge passes over are counted again.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Record, Table, grown, kernel, record, step, wide
from palate.history import STRANGER, History
from palate.history.entries import entries_of, genres_of, item_mean, user_mean
from palate.models import contract
from palate.models.contract import Guess, Model, Room, implements, point
from palate.models.timefly import genre_counts
from palate.models.timefly.genre_counts import GenreCounts, claim_slot, slot_of

# `genres` and `genre_squares` are the sum of the cycle's genre counts, and of their squares.
CYCLE = record(start="i4", count="i4", total="f8", genres="i8", genre_squares="i8")
TIE = 1e-9


class State(NamedTuple):
    cycles: Table  # Users × cycles.
    genre_counts: GenreCounts
    scratch: NDArray[np.int64]  # For each cycle, its counts of one item's genres, added up.
    by_time: bool
    with_jaccard: bool


@dataclass(frozen=True)
class TimeFly(Model[State]):
    """The base algorithm: the mean rating of the cycle whose genres are nearest the item's.

    Nearness is the cosine between the item's 0/1 genre vector and the mean of the cycle's. Cycles
    hold equal counts of ratings, or with `cycles_by="time"` equal spans of time.
    """

    name = "timefly"
    needs_genres = True
    positional = True
    with_jaccard: ClassVar[bool] = False

    cycles: int = 3
    cycles_by: Literal["count", "time"] = "count"

    def __post_init__(self) -> None:
        self._require(self.cycles in range(1, 101), "cycles is a whole number from 1 to 100")
        self._require(self.cycles_by in ("count", "time"), 'cycles_by is "count" or "time"')

    def start(self, history: History) -> State:
        cycles = int(self.cycles)
        return State(
            np.zeros((0, cycles), CYCLE),
            genre_counts.no_counts(cycles),
            np.zeros(cycles, np.int64),
            self.cycles_by == "time",
            self.with_jaccard,
        )

    def reserve(self, state: State, history: History, room: Room) -> State:
        totals = history.totals[0]
        keys = state.genre_counts.used[0] + room.ratings * totals["most_genres"]
        keys = min(keys, room.users * totals["genre_count"])
        return state._replace(
            cycles=grown(state.cycles, room.users),
            genre_counts=genre_counts.with_room(state.genre_counts, keys),
        )

    def rebuild_user(self, state: State, history: History, user: int) -> None:
        _even_out_after_removal(state, history, user)

    def host(self, state: State, history: History) -> State:
        room = Room(users=1, items=0, ratings=history.users["count"][STRANGER])
        guest = self.reserve(self.start(history), history, room)
        _count_all(guest, history, STRANGER)
        return guest


@dataclass(frozen=True)
class Itfa(TimeFly):
    """The improved TimeFly algorithm (Arun Kumar, Deepika, Sathesh Kumar and Dinesh).

    It has five cycles, and chooses one by cosine and one by weighted Jaccard similarity. The
    prediction is the mean of those two cycles' mean ratings.
    """

    name = "itfa"
    with_jaccard = True

    cycles: int = 5


@implements(contract.predict, State)
def predict(state: State, history: History, user: int, item: int, time: float) -> Guess:
    if history.users[user].count == 0:
        return point(item_mean(history, item))
    genres, shared = genres_of(history, item), state.scratch
    shared[:] = 0
    for genre in genres:
        slot = slot_of(state.genre_counts, user, wide(genre))
        for index in range(len(shared)):
            shared[index] += state.genre_counts.counts[slot, index]

    # A cycle that shares no genre scores 0. It can win only if all do, which gives the mean.
    best_cosine = best_jaccard = 0.0
    by_cosine = by_jaccard = user_mean(history, user)
    for index, cycle in enumerate(state.cycles[user]):
        if shared[index] > 0:
            trend = cycle.total / cycle.count
            cosine = shared[index] / math.sqrt(len(genres) * cycle.genre_squares)
            # A profile is at most 1, so Σ min is its sum over the item's genres.
            jaccard = shared[index] / (len(genres) * cycle.count + cycle.genres - shared[index])
            by_cosine = trend if cosine >= best_cosine - TIE else by_cosine
            by_jaccard = trend if jaccard >= best_jaccard - TIE else by_jaccard
            best_cosine, best_jaccard = max(best_cosine, cosine), max(best_jaccard, jaccard)
    return point((by_cosine + by_jaccard) / 2 if state.with_jaccard else by_cosine)


@implements(contract.learn, State)
def learn(state: State, history: History, user: int, position: int) -> None:
    _count_at(state, history, user, position, 1)
    _even_out(state, history, user)


@implements(contract.unlearn, State)
def unlearn(state: State, history: History, user: int, position: int) -> None:
    _count_at(state, history, user, position, -1)


@kernel
def _even_out_after_removal(state: State, history: History, user: int) -> None:
    _even_out(state, history, user)


@kernel
def _count_all(state: State, history: History, user: int) -> None:
    for position in range(history.users[user].count):
        _count_at(state, history, user, position, 1)
    _even_out(state, history, user)


@step
def _count_at(state: State, history: History, user: int, position: int, sign: int) -> None:
    """Add (+1) or drop (−1) an entry in the cycle that spans it, which shifts the later ones."""
    cycles = state.cycles[user]
    index = len(cycles) - 1
    while cycles[index].start > position:
        cycles[index].start += sign
        index -= 1
    _count(state, history, user, entries_of(history, user)[position], index, sign)


@step
def _even_out(state: State, history: History, user: int) -> None:
    """Move each edge to where it belongs, handing over the entries that it passes."""
    entries, cycles = entries_of(history, user), state.cycles[user]
    for index in range(1, len(cycles)):
        cycle, earliest = cycles[index], cycles[index - 1].start
        while True:
            start = wide(cycle.start)
            if start < earliest or (start < len(entries) and _before(state, entries, start, index)):
                entry, sign = entries[start], -1
            elif start > earliest and not _before(state, entries, start - 1, index):
                entry, sign = entries[start - 1], 1
            else:
                break
            _count(state, history, user, entry, index, sign)
            _count(state, history, user, entry, index - 1, -sign)
            cycle.start -= sign


@step
def _before(state: State, entries: Table, position: int, cycle: int) -> bool:
    """Whether the entry belongs to an earlier cycle. With no times, cycles go by count."""
    cycles: int = state.cycles.shape[1]
    if state.by_time:
        span = entries[-1].time - entries[0].time
        if not math.isnan(span):
            earlier: bool = (entries[position].time - entries[0].time) * cycles < cycle * span
            return earlier
    return position * cycles < cycle * len(entries)


@step
def _count(state: State, history: History, user: int, entry: Record, index: int, sign: int) -> None:
    cycle, genres = state.cycles[user, index], genres_of(history, wide(entry.item))
    cycle.count += sign
    cycle.total += sign * entry.rating
    cycle.genres += sign * len(genres)
    for genre in genres:
        slot = claim_slot(state.genre_counts, user, wide(genre))
        before = state.genre_counts.counts[slot, index]
        state.genre_counts.counts[slot, index] = before + sign
        cycle.genre_squares += 2 * sign * before + 1  # (k ± 1)² − k²
