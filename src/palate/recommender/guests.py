"""Lists for someone who is not stored. While they are served, they borrow the stranger's rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from palate.compiled import kernel
from palate.data import Personal, read_history
from palate.errors import InputError
from palate.history import STRANGER, History
from palate.history.entries import ENTRY, LOOKUP_SLOTS, index
from palate.ranking.learning import retrace
from palate.recommender.engine import Engine


def reader(engine: Engine, history: Any) -> Callable[[], Personal]:
    """A job that matches a person's ratings to the engine's items. It needs no lock.

    An export's scale is mapped to the model's. Ratings written in Python must already be on it.
    """
    rows = list(history.items()) if isinstance(history, Mapping) else history
    in_python = isinstance(rows, list | tuple)
    ready = _by_known_ids(engine, rows) if in_python else rows
    if isinstance(ready, Personal):
        return lambda: ready
    return partial(
        read_history,
        rows,
        engine.shelf.catalog,
        engine.scale,
        item_ids=engine.predictor.items.indices,
        titles=engine.shelf.index(engine.predictor),
        rated_on=engine.scale if in_python else None,
    )


def _by_known_ids(engine: Engine, rows: Sequence[Any]) -> Personal | None:
    """The rows as they stand, if each is just a known id and a rating, and so needs no matching."""
    ids, ratings = engine.predictor.items, {}
    for row in rows:
        match row:
            case [item, rating] | {"item": item, "rating": rating} if len(row) == 2:
                with suppress(InputError):  # The reader says what is wrong, and in which row.
                    ratings[ids.names[ids.find(item)]] = engine.scale.checked(rating)
    items = list(filter(None, ratings))
    if len(items) < len(rows):
        return None
    return Personal(
        items, np.array([*ratings.values()]), np.full(len(items), np.nan), items, [], ()
    )


@contextmanager
def hosting(engine: Engine, guest: Personal) -> Iterator[tuple[Any, History]]:
    """A state and a history in which the stranger has the guest's ratings."""
    predictor, (low, high) = engine.predictor, engine.scale
    items = np.array([predictor.items.indices.get(item, STRANGER) for item in guest.items], "i4")
    known = items != STRANGER
    entries = np.zeros(known.sum(), ENTRY)
    entries["item"], entries["serial"] = items[known], range(len(entries))
    entries["rating"], entries["time"] = guest.ratings[known], guest.times[known]
    lookup = np.zeros(LOOKUP_SLOTS * len(entries), np.int32)
    history = predictor.history._replace(entries=entries, lookup=lookup)

    account = history.users[STRANGER]
    try:
        account["count"] = account["capacity"] = len(entries)
        account["total"] = entries["rating"].sum()
        _index_all(history)
        likings = (entries["rating"] - low) / (high - low)
        retrace(engine.ranker, STRANGER, items[known], likings, entries["time"].copy())
        yield predictor.model.host(predictor.state, history), history
    finally:
        account["count"] = account["capacity"] = account["total"] = 0
        predictor.model.rebuild_user(predictor.state, predictor.history, STRANGER)
        retrace(engine.ranker, STRANGER, items[:0], np.zeros(0), np.zeros(0))


@kernel
def _index_all(history: History) -> None:
    for position in range(len(history.entries)):
        index(history, STRANGER, position)
