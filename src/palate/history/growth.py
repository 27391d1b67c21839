"""Making a history, and making room in it. Kernels never allocate, so this comes first."""

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Indices, grown, kernel, quick_kernel, step
from palate.data import Scale
from palate.history.entries import (
    ENTRY,
    ITEM,
    LOOKUP_SLOTS,
    TOTALS,
    USER,
    History,
    entries_of,
    genres_of,
    index,
    wipe,
)

FIRST_CAPACITY = 2  # In a shop, most people never rate more.
POOL_GROWTH = 3  # After a fit, every user can move to a stretch twice as long before it is full.


def empty_history(scale: Scale) -> History:
    """A history that holds only the stranger's rows."""
    totals = np.zeros(1, TOTALS)
    totals["low"], totals["high"] = scale
    none = np.zeros(0, np.int32)
    return History(totals, np.zeros(1, USER), np.zeros(1, ITEM), np.zeros(0, ENTRY), none, none)


def with_rows(history: History, users: int, items: int) -> History:
    """The history with rows for that many users and items."""
    return history._replace(users=grown(history.users, users), items=grown(history.items, items))


def with_room(history: History, raters: Indices) -> History:
    """The history with room for one more rating each time that a user is listed in `raters`."""
    users, extra = _tallied(raters, len(history.users))
    capacities = np.zeros(len(users), np.int64)
    pool, entries = _plan_moves(history, users, extra, capacities), history.entries
    if pool > len(entries):
        entries = grown(entries, POOL_GROWTH * pool, exactly=True)
    history = history._replace(
        entries=entries, lookup=grown(history.lookup, LOOKUP_SLOTS * len(entries), exactly=True)
    )
    _move(history, users, capacities)
    return history


def with_genres(
    history: History, items: Indices, counts: Indices, genres: Indices
) -> tuple[History, bool]:
    """The history in which `items` have these genres, which are listed end to end.

    Also whether that changed the genres of any item that has ratings.
    """
    pool = history.totals["genres_used"][0] + len(genres)
    history = history._replace(genres=grown(history.genres, pool))
    return history, _assign_genres(history, items, counts, genres)


@step
def make_room(history: History, user: int) -> bool:
    """Make room for one more of the user's ratings, unless the pool itself must grow."""
    account = history.users[user]
    if account.count < account.capacity:
        return True
    capacity = max(2 * account.capacity, FIRST_CAPACITY)
    if history.totals[0].pool_used + capacity > len(history.entries):
        return False
    _move_to_end(history, user, capacity)
    return True


def _tallied(raters: Indices, user_count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct users, and how often each is listed, in time that follows the batch's size."""
    if len(raters) < user_count:
        users, counts = np.unique(raters, return_counts=True)
        return users.astype(np.int64), counts
    counts = np.bincount(raters)
    return np.flatnonzero(counts), counts[counts > 0]


@quick_kernel
def _plan_moves(
    history: History,
    users: NDArray[np.int64],
    extra: NDArray[np.int64],
    capacities: NDArray[np.int64],
) -> int:
    """Choose a capacity for each user who must move, and give the pool's size afterwards."""
    pool: int = history.totals[0].pool_used
    for row, user in enumerate(users):
        account = history.users[user]
        if account.count + extra[row] > account.capacity:
            capacities[row] = max(account.count + extra[row], 2 * account.capacity, FIRST_CAPACITY)
            pool += capacities[row]
    return pool


@kernel
def _move(history: History, users: NDArray[np.int64], capacities: NDArray[np.int64]) -> None:
    for row, user in enumerate(users):
        if capacities[row]:
            _move_to_end(history, user, capacities[row])


@step
def _move_to_end(history: History, user: int, capacity: int) -> None:
    totals, account = history.totals[0], history.users[user]
    old = entries_of(history, user)
    account.start, account.capacity = totals.pool_used, capacity
    totals.pool_used += capacity
    new = entries_of(history, user)
    for position in range(len(old)):
        new[position] = old[position]
        index(history, user, position)
        wipe(old[position])


@kernel
def _assign_genres(history: History, items: Indices, counts: Indices, genres: Indices) -> bool:
    totals, start, rated_item_changed = history.totals[0], 0, False
    for row, item in enumerate(items):
        old, new = genres_of(history, item), genres[start : start + counts[row]]
        start += len(new)
        same = len(old) == len(new)
        for place in range(len(new)):
            same = same and old[place] == new[place]
        if not same:
            described = history.items[item]
            described.genre_start, described.genre_count = totals.genres_used, len(new)
            for genre in new:
                history.genres[totals.genres_used] = genre
                totals.genres_used += 1
                totals.genre_count = max(totals.genre_count, genre + 1)
            totals.most_genres = max(totals.most_genres, len(new))
            rated_item_changed |= described.count > 0
    return rated_item_changed
