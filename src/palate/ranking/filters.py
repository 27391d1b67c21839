"""Which items a list may hold."""

from typing import NamedTuple

import numpy as np

from palate.compiled import Flags, Indices, step, wide
from palate.dispatch import implements
from palate.history import STRANGER, History
from palate.history.entries import ABSENT, entries_of, genres_of, position_of
from palate.ranking import shortlist
from palate.ranking.state import Ranker
from palate.ranking.trails import may_have_met

SHORT = 4000  # Ratings and views.
NO_ITEMS = np.zeros(0, np.int32)


class Filters(NamedTuple):
    """What the caller asked for. An empty array asks for nothing."""

    among: Indices = NO_ITEMS  # Sorted. To allow no item, allow only the stranger.
    exclude: Indices = NO_ITEMS  # Sorted.
    genres: Flags = np.zeros(0, np.bool_)  # An item needs any one of those that are set.


class Sieve(NamedTuple):
    filters: Filters
    rated: History
    seen: History
    user: int
    item_count: int


@step
def passes(sieve: Sieve, ranker: Ranker, item: int) -> bool:
    filters, user = sieve.filters, sieve.user
    if may_have_met(ranker.users[user], item) and (
        position_of(sieve.rated, user, item) != ABSENT
        or position_of(sieve.seen, user, item) != ABSENT
    ):
        return False
    if item == STRANGER or ranker.items[item].withdrawn or _holds(filters.exclude, item):
        return False
    matches = 0
    for genre in genres_of(sieve.rated, item if len(filters.genres) else STRANGER):
        matches += filters.genres[genre]
    if len(filters.genres) and not matches:
        return False
    return not len(filters.among) or _holds(filters.among, item)


@implements(shortlist.admits, Sieve)
def _admits(sieve: Sieve, ranker: Ranker, item: int) -> bool:
    return passes(sieve, ranker, item)


@implements(shortlist.sift, Sieve)
def _sift(sieve: Sieve, ranker: Ranker) -> None:
    """With nothing else to rule out, one sweep of a short history beats many look-ups in it."""
    rated, seen = entries_of(sieve.rated, sieve.user), entries_of(sieve.seen, sieve.user)
    among, exclude, genres = sieve.filters
    if len(among) or len(genres) or ranker.totals[0].withdrawn or len(rated) + len(seen) > SHORT:
        shortlist.strike_each(sieve, ranker)
        return
    for entries in (rated, seen):
        for entry in entries:
            shortlist.strike(ranker, wide(entry.item))
    for item in exclude:
        shortlist.strike(ranker, wide(item))


@step
def pool_size(sieve: Sieve) -> int:
    """How many items a scan must visit."""
    return len(sieve.filters.among) or sieve.item_count


@step
def pool_item(sieve: Sieve, index: int) -> int:
    return int(sieve.filters.among[index]) if len(sieve.filters.among) else index


@step
def _holds(items: Indices, item: int) -> bool:
    place = np.searchsorted(items, item) if len(items) else 0
    return bool(place < len(items) and items[place] == item)
