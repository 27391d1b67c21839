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
from palate.ranking.lists import LIKED_IT, LISTED, RATED_IT, SAW_IT, UNTRIED, Query
from palate.ranking.scan import ORDERS
from palate.ranking.similar import find_similar
from palate.ranking.state import blank_scratch
from palate.recommender.engine import Engine
from palate.recommender.results import Recommendation

ANOTHER = " and "
OWN_REASONS = {
    LIKED_IT: "you liked ",
    RATED_IT: "you rated ",
    SAW_IT: "you chose ",
    UNTRIED: "nobody has tried it yet",
}
GENERAL_REASONS = {"rating": "it has a high predicted rating", "popular": "it is popular"}
# How a reason begins, by the list's order and then by how the user met the items that it names.
OPENINGS = [
    [
        OWN_REASONS.get(how, GENERAL_REASONS.get(order, "it is trending"))
        for how in range(UNTRIED + 1)
    ]
    for order in ORDERS
]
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
    names, title = engine.predictor.items.names, engine.shelf.titles.get
    listed = listed_for(engine, state, history, query, user, n).tolist()
    openings, found = OPENINGS[query.order], []
    for item, rating, low, high, how, first, second in listed:
        if item == STRANGER:
            break
        because = openings[how]
        if first:
            because = f"{because}{title(first) or names[first]}"
        if second:
            because = f"{because}{ANOTHER}{title(second) or names[second]}"
        ranged = not math.isnan(low)
        fields = (
            names[item],
            title(item),
            rating,
            because,
            low if ranged else None,
            high if ranged else None,
        )
        found.append(tuple.__new__(Recommendation, fields))  # The constructor is twice as slow.
    return found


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
    related, label = [], engine.shelf.titles.get(item) or predictor.items.names[item]
    for place, other in enumerate((LOW_BITS - (heap[:count] & LOW_BITS)).tolist()):
        rating, low, high, *_ = engine.guess_one(
            predictor.state, predictor.history, STRANGER, other, math.nan
        )
        because = "people choose it with" if place < linked else "it shares genres with"
        bounds = (None, None) if math.isnan(low) else (low, high)
        name, title = str(predictor.items.names[other]), engine.shelf.titles.get(other)
        related.append(Recommendation(name, title, rating, f"{because} {label}", *bounds))
    return related


def _frame(engine: Engine, query: Query, listed: Table) -> pl.DataFrame:
    """What `list_one` gives, a column at a time."""
    mentioned = np.zeros(query.item_count, np.bool_)
    for field in ("item", "first", "second"):
        mentioned[listed[field]] = True
    items, row_of = np.flatnonzero(mentioned).tolist(), np.cumsum(mentioned) - 1
    names = pl.Series([engine.predictor.items.names[item] for item in items], dtype=pl.String)
    titles = pl.Series(list(map(engine.shelf.titles.get, items)), dtype=pl.String)
    labels = titles.fill_null(names)  # The stranger's is null, and so adds nothing.
    item, first, second = (row_of[listed[field]] for field in ("item", "first", "second"))
    opening = pl.Series(OPENINGS[query.order]).gather(listed["how"])
    return pl.select(
        *(pl.Series(field, listed[field], nan_to_null=True) for field in ("rating", "low", "high")),
        item=names.gather(item),
        title=titles.gather(item),
        because=pl.concat_str(
            opening, labels.gather(first), (ANOTHER + labels).gather(second), ignore_nulls=True
        ),
    )
