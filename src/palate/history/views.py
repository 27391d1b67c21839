"""Purchases and views with no rating. They are kept in a second history, whose ratings are 0."""

from palate.compiled import Flags, Floats, Indices, kernel, wide
from palate.history.entries import ABSENT, History, insert, position_of, remove


@kernel
def add_views(
    seen: History, rated: History, users: Indices, items: Indices, times: Floats, fresh: Flags
) -> None:
    """Keep each pair's first view. Mark those where the user had not met the item at all."""
    for row in range(len(users)):
        user, item = wide(users[row]), wide(items[row])
        if position_of(seen, user, item) == ABSENT:
            insert(seen, user, item, 0.0, times[row], rated.totals[0].learned)
            fresh[row] = position_of(rated, user, item) == ABSENT


@kernel
def remove_views(seen: History, user: int) -> None:
    for position in range(seen.users[user].count - 1, -1, -1):
        remove(seen, user, position)
