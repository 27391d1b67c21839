"""Lists for someone who is not stored. While they are served, they borrow the stranger's rows."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from palate.compiled import kernel
from palate.data import Personal, read_history
from palate.history import STRANGER, History
from palate.history.entries import ENTRY, LOOKUP_SLOTS, index
from palate.ranking.learning import retrace
from palate.recommender.engine import Engine


def reader(engine: Engine, history: Any) -> Callable[[], Personal]:
    """A job that matches a person's ratings to the engine's items. It needs no lock.

    An export's scale is mapped to the model's. Ratings written in Python must already be on it.
    """
    if isinstance(history, Personal):
        return lambda: history
    return partial(
        read_history,
        list(history.items()) if isinstance(history, Mapping) else history,
        engine.shelf.catalog,
        engine.scale,
        item_ids=filter(None, engine.predictor.items.names.copy()),
        titles=engine.shelf.index(engine.predictor),
        rated_on=engine.scale if isinstance(history, Mapping | list | tuple) else None,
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
