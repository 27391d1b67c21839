"""Who rated what and when, and the compiled steps that read and change it.

Each user owns a stretch of one shared pool of entries, oldest first, and a hash table twice as
long that finds an entry by its item. Both lie together in memory, so a visit stays in cache.
"""

from typing import NamedTuple

from palate.compiled import Indices, Record, Table, record, step, view, wide
from palate.prefetching import prefetch

TOTALS = record(
    count="i8",
    total="f8",
    learned="i8",  # Every rating ever learned, replaced and removed ones too.
    pool_used="i8",
    genres_used="i8",
    low="f8",
    high="f8",
    genre_count="i8",
    most_genres="i8",  # Of any one item.
)
USER = record(count="i4", capacity="i4", total="f8", start="i8")
ITEM = record(count="i4", genre_count="i4", total="f8", genre_start="i8")
# `serial` is the value of `learned` when the rating arrived. `time` is NaN if it had none.
ENTRY = record(item="i4", serial="u4", rating="f8", time="f8")

ABSENT = -1
LOOKUP_SLOTS = 2  # For each entry: a hash table that is half empty needs few probes.
GOLDEN_RATIO = 0x9E3779B1  # 2³²/φ, which spreads neighbouring indices evenly (Knuth).


class History(NamedTuple):
    """The current ratings with their running sums, the scale, and each item's genres."""

    totals: Table
    users: Table
    items: Table
    entries: Table
    lookup: Indices  # An entry's position plus one, or 0 for an empty slot.
    genres: Indices


@view
def entries_of(history: History, user: int) -> Table:
    """The user's ratings, oldest first."""
    account = history.users[user]
    return history.entries[account.start : account.start + account.count]


@view
def genres_of(history: History, item: int) -> Indices:
    row = history.items[item]
    return history.genres[row.genre_start : row.genre_start + row.genre_count]


@step
def overall_mean(history: History) -> float:
    """The mean of all ratings, or the middle of the scale if there are none."""
    totals = history.totals[0]
    mean: float = totals.total / totals.count if totals.count else (totals.low + totals.high) / 2
    return mean


@step
def liking_of(history: History, rating: float) -> float:
    """A rating's place on the scale, from 0 to 1."""
    totals = history.totals[0]
    place: float = (rating - totals.low) / (totals.high - totals.low)
    return place


@step
def user_mean(history: History, user: int) -> float:
    """The user's mean rating, or else the overall mean."""
    return _mean(history, history.users[user])


@step
def item_mean(history: History, item: int) -> float:
    """The item's mean rating, or else the overall mean."""
    return _mean(history, history.items[item])


@step
def position_of(history: History, user: int, item: int) -> int:
    """Where the item is among the user's entries, or `ABSENT`."""
    if history.users[user].count == 0:
        return ABSENT
    position: int = _lookup_of(history, user)[_slot_for(history, user, item)] - 1
    return position


@step
def expect_entry(history: History, user: int, item: int) -> None:
    """Prefetch what inserting the pair will touch."""
    account = history.users[user]
    slot = _first_slot(item, LOOKUP_SLOTS * account.capacity)
    prefetch(history.lookup, LOOKUP_SLOTS * account.start + slot)
    prefetch(history.entries, account.start + account.count)
    prefetch(history.items, item)


@step
def insert(history: History, user: int, item: int, rating: float, time: float, serial: int) -> int:
    """Put a new pair in its place by time, and give that position. The user must have room."""
    slot = _slot_for(history, user, item)
    _tally(history, user, item, rating, 1)
    entries = entries_of(history, user)
    position = last = len(entries) - 1
    while position > 0 and entries[position - 1].time > time:
        entries[position] = entries[position - 1]
        position -= 1
    entry = entries[position]
    entry.item, entry.serial, entry.rating, entry.time = item, serial, rating, time

    lookup = _lookup_of(history, user)
    if position < last:
        _renumber(lookup, position, 1)
    lookup[slot] = position + 1
    return position


@step
def remove(history: History, user: int, position: int) -> None:
    """Take an entry out, and leave no trace of it."""
    entries = entries_of(history, user)
    item, rating = wide(entries[position].item), entries[position].rating
    _unindex(history, user, item)
    for later in range(position + 1, len(entries)):
        entries[later - 1] = entries[later]
    wipe(entries[-1])
    if position < len(entries) - 1:
        _renumber(_lookup_of(history, user), position, -1)
    _tally(history, user, item, rating, -1)


@step
def wipe(entry: Record) -> None:
    entry.item, entry.serial, entry.rating, entry.time = 0, 0, 0.0, 0.0


@step
def index(history: History, user: int, position: int) -> None:
    """Make the entry at `position` findable."""
    item = wide(entries_of(history, user)[position].item)
    _lookup_of(history, user)[_slot_for(history, user, item)] = position + 1


@step
def _unindex(history: History, user: int, item: int) -> None:
    """Empty the item's slot, and place again the entries whose probes ran across it."""
    lookup = _lookup_of(history, user)
    slot = _slot_for(history, user, item)
    lookup[slot] = 0
    slot = _next_slot(lookup, slot)
    while lookup[slot]:
        position = lookup[slot] - 1
        lookup[slot] = 0
        index(history, user, position)
        slot = _next_slot(lookup, slot)


@step
def _slot_for(history: History, user: int, item: int) -> int:
    """The slot that holds the item, or the empty one where it belongs."""
    entries, lookup = entries_of(history, user), _lookup_of(history, user)
    slot = _first_slot(item, len(lookup))
    while lookup[slot] and entries[lookup[slot] - 1].item != item:
        slot = _next_slot(lookup, slot)
    return slot


@step
def _first_slot(item: int, slots: int) -> int:
    return ((item * GOLDEN_RATIO & 0xFFFFFFFF) * slots) >> 32


@step
def _next_slot(lookup: Indices, slot: int) -> int:
    return slot + 1 if slot + 1 < len(lookup) else 0


@view
def _lookup_of(history: History, user: int) -> Indices:
    account = history.users[user]
    start = LOOKUP_SLOTS * account.start
    return history.lookup[start : start + LOOKUP_SLOTS * account.capacity]


@step
def _renumber(lookup: Indices, first: int, shift: int) -> None:
    """Follow the entries from position `first` on, which have moved by `shift`."""
    for slot in range(len(lookup)):
        lookup[slot] += shift * (lookup[slot] > first)


@step
def _tally(history: History, user: int, item: int, rating: float, sign: int) -> None:
    _count(history.totals[0], rating, sign)
    _count(history.users[user], rating, sign)
    _count(history.items[item], rating, sign)


@step
def _count(tally: Record, rating: float, sign: int) -> None:
    tally.count += sign
    tally.total = tally.total + sign * rating if tally.count else 0.0


@step
def _mean(history: History, tally: Record) -> float:
    mean: float = tally.total / tally.count if tally.count else overall_mean(history)
    return mean
