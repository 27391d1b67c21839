"""Reading a history back out as columns, for Python."""

import numpy as np

from palate.compiled import Floats, Indices, Table, kernel, wide
from palate.history.entries import ABSENT, ENTRY, History, entries_of, position_of


def own_entries(history: History, user: int) -> Table:
    """A view of the user's entries, oldest first."""
    account = history.users[user]
    return history.entries[account["start"] : account["start"] + account["count"]]


def all_entries(history: History) -> tuple[Indices, Table]:
    """Every entry with its user, one user after another.

    Serials are raised where need be, so that sorting by them keeps each user's order.
    """
    counts = history.users["count"]
    entries = np.empty(counts.sum(), ENTRY)
    _collect(history, entries)
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts), entries


def genres_of_all(history: History, items: Indices) -> Indices:
    """The items' genres, end to end."""
    rows = history.items[items]
    counts = rows["genre_count"]
    starts = np.repeat(rows["genre_start"] - np.cumsum(counts) + counts, counts)
    genres: Indices = history.genres[starts + np.arange(len(starts))]
    return genres


def stored_ratings(history: History, users: Indices, items: Indices) -> Floats:
    """Each pair's current rating, or NaN."""
    ratings = np.full(len(users), np.nan)
    _look_up(history, users, items, ratings)
    return ratings


@kernel
def _collect(history: History, entries: Table) -> None:
    row = 0
    for user in range(len(history.users)):
        serial = 0
        for entry in entries_of(history, user):
            entries[row] = entry
            entries[row].serial = serial = max(serial, wide(entry.serial))
            row += 1


@kernel
def _look_up(history: History, users: Indices, items: Indices, ratings: Floats) -> None:
    for row, user in enumerate(users):
        position = position_of(history, wide(user), wide(items[row]))
        if position != ABSENT:
            ratings[row] = entries_of(history, user)[position].rating
