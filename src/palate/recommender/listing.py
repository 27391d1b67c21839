"""Running the list kernels, and putting their results in the caller's own terms."""

import math
from typing import Any

import numpy as np
import polars as pl

from palate.compiled import Table, on_all_cores, specialised
from palate.history import STRANGER, History
from palate.models.contract import for_another_thread
from palate.ranking import lists
from palate.ranking.best import LOW_BITS
from palate.ranking.filters import Filters, Sieve
from palate.ranking.lists import LIKED_IT, LISTED, NO_SOURCE, ORDERS, RATED_IT, SAW_IT, Query
from palate.ranking.similar import find_similar
from palate.ranking.state import blank_scratch
from palate.recommender.engine import Engine
from palate.recommender.results import Recommendation

VERBS = {LIKED_IT: "you liked", RATED_IT: "you rated", SAW_IT: "you chose"}
GENERAL_REASONS = dict(
    zip(
        ORDERS,
        ("it is trending", "it has a high predicted rating", "it is trending", "it is popular"),
        strict=True,
    )
)
JOBS = 8  # For a batch: enough to keep the cores level, and few enough to share working memory.


def listed_for(
    engine: Engine, state: Any, history: History, query: Query, user: int, n: int
) -> Table:
    """One user's list as `n` rows of `LISTED`."""
    listed, heap = np.empty((1, n), LISTED), np.empty(query.offset + n, np.int64)
    arguments = (
        state,
        history,
        engine.seen,
        engine.ranker,
        query,
        np.array([user], "i4"),
        heap,
        listed,
    )
    if n:
        engine.list_all = engine.list_all or specialised(lists.list_all, *arguments)
        engine.list_all(*arguments)
    rows: Table = listed[0]
    return rows


def list_one(
    engine: Engine, state: Any, history: History, query: Query, user: int, n: int
) -> list[Recommendation]:
    listed = listed_for(engine, state, history, query, user, n)
    names, title = engine.predictor.items.names, engine.shelf.title
    return [
        tuple.__new__(  # Half the cost of the constructor, which is most of the cost of a list.
            Recommendation,
            (
                names[item],
                title(item),
                rating,
                _because(engine, query.order, how, first, second),
                low if low == low else None,
                high if low == low else None,
            ),
        )
        for item, rating, low, high, how, first, second in listed.tolist()
        if item != STRANGER
    ]


def list_many(engine: Engine, query: Query, users: pl.Series, n: int) -> pl.DataFrame:
    """A row for each item on each user's list."""
    predictor = engine.predictor
    indices, listed = predictor.users.find_all(users), np.zeros((len(users), n), LISTED)

    def list_some(rows: slice) -> None:
        ranker = engine.ranker._replace(scratch=blank_scratch(len(engine.ranker.items)))
        state, heap = for_another_thread(predictor.state), np.empty(query.offset + n, np.int64)
        lists.list_all(
            state, predictor.history, engine.seen, ranker, query, indices[rows], heap, listed[rows]
        )

    size = len(users) // JOBS + 1
    on_all_cores(
        list_some, (slice(row, row + size) for row in range(0, len(users) * (n > 0), size))
    )
    row, place = listed["item"].nonzero()
    return (
        _frame(engine, query, listed[row, place])
        .with_columns(user=users.gather(row), rank=pl.Series(query.offset + place + 1))
        .select("user", "rank", *Recommendation._fields)
    )


def list_similar(engine: Engine, item: int, filters: Filters, n: int) -> list[Recommendation]:
    """Items related to one, each with the rating that a stranger would be predicted to give."""
    predictor, heap = engine.predictor, np.zeros(n, np.int64)
    sieve = Sieve(filters, predictor.history, engine.seen, STRANGER, len(predictor.items))
    count, linked = find_similar(engine.ranker, sieve, item, heap) if n else (0, 0)
    related = []
    for place, other in enumerate((LOW_BITS - (heap[:count] & LOW_BITS)).tolist()):
        rating, low, high, *_ = engine.guess_one(
            predictor.state, predictor.history, STRANGER, other, math.nan
        )
        because = "people choose it with" if place < linked else "it shares genres with"
        bounds = (None, None) if math.isnan(low) else (low, high)
        name, title = str(predictor.items.names[other]), engine.shelf.title(other)
        related.append(
            Recommendation(name, title, rating, f"{because} {_name(engine, item)}", *bounds)
        )
    return related


def _frame(engine: Engine, query: Query, listed: Table) -> pl.DataFrame:
    rows = pl.DataFrame({field: listed[field] for field in listed.dtype.names or ()})
    items, reasons = rows.select("item").unique(), rows.select("how", "first", "second").unique()
    names = engine.predictor.items.names
    items = items.with_columns(
        name=pl.Series([names[item] for item in items["item"]], dtype=pl.String),
        title=pl.Series(list(map(engine.shelf.title, items["item"])), dtype=pl.String),
    )
    phrases = [_because(engine, query.order, *reason) for reason in reasons.iter_rows()]
    reasons = reasons.with_columns(because=pl.Series(phrases, dtype=pl.String))
    return (
        rows.join(items, on="item", maintain_order="left")
        .join(reasons, on=["how", "first", "second"], maintain_order="left")
        .with_columns(pl.col("low", "high").fill_nan(None), item="name")
    )


def _because(engine: Engine, order: int, how: int, first: int, second: int) -> str:
    if how == NO_SOURCE:
        return GENERAL_REASONS[ORDERS[order]]
    if second == STRANGER:
        return f"{VERBS[how]} {_name(engine, first)}"
    return f"{VERBS[how]} {_name(engine, first)} and {_name(engine, second)}"


def _name(engine: Engine, item: int) -> str | None:
    return engine.shelf.title(item) or engine.predictor.items.names[item]
