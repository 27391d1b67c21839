"""The `next` protocol: is what a person goes on to like on the list that they had just before?"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.compiled import Flags, Floats, Stopwatch
from palate.data import Catalog, Ratings
from palate.evaluation.splits import last_tenth
from palate.history import STRANGER
from palate.models import Model
from palate.progress import task
from palate.ranking.filters import Filters
from palate.ranking.lists import Query
from palate.ranking.scan import ORDERS
from palate.ranking.trails import LIKED, VISIT_GAP
from palate.recommender.engine import Engine
from palate.recommender.listing import listed_for

LENGTH = 10
BASELINES = ("trending", "popular")


class Trials(NamedTuple):
    """Which rows are scored, and which of those start a visit."""

    first_row: int
    scored: Flags
    starts_visit: Flags


class ListRun(NamedTuple):
    label: str
    lists: NDArray[np.int32]  # Trials × `LENGTH`, in the run's own item indices.
    ranks: NDArray[np.int64]  # From 1, or 0 for a miss.
    predicted: Floats
    catalogue: int
    seconds: float | None


def trials_of(ratings: Ratings) -> Trials:
    """In the last tenth: first ratings in the scale's top quarter, later than the user's last.

    Ratings of one moment come in an arbitrary order, which can be learned and means nothing.
    """
    rows = pl.DataFrame({"user": ratings.users, "item": ratings.items, "time": ratings.times})
    marks = rows.select(
        first=pl.struct("user", "item").is_first_distinct(),
        gap=pl.col("time").diff().over("user").fill_null(0),
    )
    gaps, (low, high), late = marks["gap"].to_numpy(), ratings.scale, last_tenth(ratings, 0)
    scored = (
        late
        & marks["first"].to_numpy()
        & (gaps != 0)
        & (ratings.values >= low + LIKED * (high - low))
    )
    return Trials(int(np.count_nonzero(~late)), scored, gaps[scored] >= VISIT_GAP)


def run_lists(
    model: Model[Any], ratings: Ratings, catalog: Catalog, trials: Trials, baselines: Sequence[str]
) -> Iterator[ListRun]:
    """The model's run, and then one for each baseline, which needs no learning of its own."""
    orders = [ORDERS.index(order) for order in ("next", *baselines)]
    count = len(trials.starts_visit)
    lists, picked = np.zeros((len(orders), count, LENGTH), np.int32), np.zeros(count, np.int32)
    predicted, trial = np.zeros(count), 0
    tail = ratings.take(slice(trials.first_row, None))
    rows = zip(
        tail.user_ids.gather(tail.users),
        tail.item_ids.gather(tail.items),
        tail.values.tolist(),
        tail.times.tolist(),
        trials.scored[trials.first_row :].tolist(),
        strict=True,
    )
    with Stopwatch() as watch:
        engine = Engine(model, ratings.scale, catalog)
        engine.learn(ratings.take(slice(trials.first_row)), fit=True)
        predictor = engine.predictor
        with task(model.label, count) as advance:
            for user_id, item_id, rating, time, scored in rows:
                if scored:
                    user = predictor.users.indices.get(user_id, STRANGER)
                    picked[trial] = item = predictor.items.indices.get(item_id, STRANGER)
                    known = predictor.state, predictor.history
                    for index, order in enumerate(orders):
                        query = Query(order, time, 0, len(predictor.items), Filters())
                        lists[index, trial] = listed_for(engine, *known, query, user, LENGTH)[
                            "item"
                        ]
                    predicted[trial] = engine.guess_one(*known, user, item, time)[0]
                    trial += 1
                    advance(1)
                engine.rate(user_id, item_id, rating, time)

    hits = (lists == picked[:, None]) & (lists != STRANGER)
    ranks = np.where(hits.any(axis=2), hits.argmax(axis=2) + 1, 0)
    catalogue = len(predictor.items) - 1
    yield ListRun(model.label, lists[0], ranks[0], predicted, catalogue, watch.seconds)
    for index, name in enumerate(baselines, 1):
        yield ListRun(name, lists[index], ranks[index], np.full(count, np.nan), catalogue, None)
