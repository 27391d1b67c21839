"""Purchases and views with no rating. They are kept in a second history, whose ratings are 0."""

from palate.compiled import Flags, Floats, Indices, kernel, step, wide
from palate.history.entries import ABSENT, History, insert, position_of, remove


@step
def add_view(seen: History, rated: History, user: int, item: int, time: float) -> bool:
    """Keep a pair's first view, and say whether the user had not met the item at all."""
    if position_of(seen, user, item) != ABSENT:
        return False
    insert(seen, user, item, 0.0, time, rated.totals[0].learned)
    return position_of(rated, user, item) == ABSENT


@kernel
def add_views(
    seen: History, rated: History, users: Indices, items: Indices, times: Floats, fresh: Flags
) -> None:
    for row in range(len(users)):
        fresh[row] = add_view(seen, rated, wide(users[row]), wide(items[row]), times[row])


@kernel
def remove_views(seen: History, user: int) -> None:
    for position in range(seen.users[user].count - 1, -1, -1):
        remove(seen, user, position)
