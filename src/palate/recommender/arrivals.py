"""Rows from a log, whose keeper has already checked them and left out those of erased users.

They are learned exactly as by `rate` and `seen`, one by one, but many rows take one compiled loop.
"""

import math
from collections.abc import Sequence
from typing import Any

from palate.history.growth import with_room
from palate.models.loops import LATE, NEW, Batch
from palate.recommender.engine import Engine
from palate.recommender.recommender import Recommender

FEW = 40  # Fewer rows than this do not repay the setting up of a batch.

Rows = Sequence[Sequence[Any]]


def rate_rows(recommender: Recommender, rows: Rows) -> list[float]:
    """Learn rows of user, item, rating and time, with no refit.

    Give the error of the prediction made just before each new one. A retry or a correction is no
    test of the model, and has none.
    """
    with recommender._lock:
        if len(rows) >= FEW:
            return _rate_batch(recommender._engine, rows)
        errors, count = [], len(recommender)
        for user, item, rating, time in rows:
            predicted = recommender.predict(user, item, time).rating
            recommender._engine.rate(user, item, float(rating), float(time))
            before, count = count, len(recommender)
            if count > before:
                errors.append(predicted - rating)
        return errors


def see_rows(recommender: Recommender, rows: Rows) -> None:
    """Record rows of user, item and time."""
    with recommender._lock:
        engine = recommender._engine
        if len(rows) >= FEW:
            users, items, times = zip(*rows, strict=True)
            engine.see(_named(engine, users, items, [math.nan] * len(rows), times))
        else:
            for user, item, time in rows:
                engine.see_one(user, item, float(time))


def _rate_batch(engine: Engine, rows: Rows) -> list[float]:
    predictor, batch = engine.predictor, _named(engine, *zip(*rows, strict=True))
    predictor.history = with_room(predictor.history, batch.users)
    engine.make_room(predictor.reserve(0))
    errors = []
    for start, stop, outcomes, guesses in predictor.learn(batch, guess=True, refit=False):
        learned = batch.rows(start, stop)
        engine.follow(learned, outcomes)
        new = (outcomes == NEW) | (outcomes == LATE)
        errors += (guesses["rating"] - learned.ratings)[new].tolist()
    return errors


def _named(engine: Engine, users: Sequence[str], items: Sequence[str], *values: Any) -> Batch:
    predictor = engine.predictor
    with predictor.adding_ids():
        indices = list(map(predictor.users.add, users)), list(map(predictor.items.add, items))
    return Batch.of(*indices, *values)
