"""Fitting on Spark.

1. Every partition is read and checked, and a survey settles the scale and the items.
2. One task fits an ordinary engine to a bounded sample of whole users. That is the first item side.
3. The one shuffle of the ratings sends each to its user's shard, which learns them in time order.
4. The shards' statistics are added up into the item side, in the way that the model's file says.
"""

import logging
import math
from collections.abc import Callable, Iterable
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark import RDD, Broadcast
from pyspark.sql import DataFrame

from palate.data import Catalog, Ratings, Scale, read_items
from palate.data.columns import Choice
from palate.data.ratings import iso_time
from palate.errors import InputError
from palate.models import Blend, Model, Taste, resolve
from palate.ranking.links import SHRINKAGE
from palate.recommender.engine import Engine
from palate.recommender.packing import Contents
from palate.spark import blend, taste
from palate.spark.frames import Place, checked_frame, layout_of
from palate.spark.holding import Holding
from palate.spark.pieces import by_shard, in_sample, merged
from palate.spark.recommender import SparkRecommender
from palate.spark.routing import delivered
from palate.spark.shards import Shard, packed, put, shard_of, unpacked, without_ranker
from palate.spark.sums import total
from palate.spark.survey import Surveyed, surveyed

SAMPLE = 1_000_000  # Ratings. The head has settled by then, and one core fits them in seconds.
SHARD_BYTES = 128e6  # A shard is one record, which an executor with Spark's default heap must hold.
SHARDS_IN_A_TASK = 4  # A report is a sixth of a shard, and each task sends a row for every item.


class Method(NamedTuple):
    """How a model is fitted in parts."""

    # Make the item side of the sample's engine ready for the shards to start from.
    prepare: Callable[[Engine], None]
    # What a shard has to say, given its engine when it has just learned, and the first item side.
    report: Callable[[Engine, Contents], Any]
    # Bring the reports into the item side, and give the shards that go with it.
    combine: Callable[[Engine, "RDD[Any]", "RDD[Shard]", Holding], "RDD[Shard]"]


METHODS: dict[type, Method] = {
    Blend: Method(blend.prepare, blend.report, blend.combine),
    Taste: Method(taste.prepare, taste.report, taste.combine),
}


class Tally(NamedTuple):
    users: int
    counts: NDArray[np.int64]  # Of each item's ratings,
    totals: NDArray[np.float64]  # and their sum.


def fit(
    dataframe: DataFrame,
    model: str | Model[Any] = "taste",
    *,
    items: Any = None,
    scale: tuple[float, float] | None = None,
    partitions: int | None = None,
    sample: int = SAMPLE,
    user_col: Choice = None,
    item_col: Choice = None,
    rating_col: Choice = None,
    time_col: Choice = None,
    date_format: str | None = None,
    skip_bad_rows: bool = False,
) -> SparkRecommender:
    """Fit "taste" or "blend" to a Spark DataFrame of ratings.

    `items` is a Spark DataFrame, or anything that `palate.read_items` takes. The users are split
    into `partitions`: by default one for each core, or more if they would be large. What must be
    learned in sequence is learned from whole users with at most `sample` ratings in all. The other
    options are those of `palate.read_ratings`.
    """
    frame, chosen = checked_frame(dataframe), supported(model)
    stated = None if scale is None else Scale.stated(scale)
    _check_counts(sample=sample, partitions=1 if partitions is None else partitions)
    items = items.toArrow() if isinstance(items, DataFrame) else items
    catalog = Catalog() if items is None else read_items(items)
    given = {"user": user_col, "item": item_col, "rating": rating_col, "time": time_col}
    layout, context = layout_of(frame, given, rated=True), frame.sparkSession.sparkContext

    with Holding(context) as holding:
        source = surveyed(layout, stated, date_format, skip_bad_rows, holding)
        for note in source.notes:
            logging.getLogger("palate").info(note)
        start, rating_bytes = _fit_sample(source, chosen, catalog, int(sample), holding)
        cores = context.defaultParallelism
        waves = math.ceil(source.survey.rows * rating_bytes / (cores * SHARD_BYTES))
        partitions = int(partitions or cores * waves)

        parcels = source.pieces.flatMap(partial(by_shard, shards=partitions))
        learn = partial(_learn_shard, start=holding.broadcast(without_ranker(start)))
        learned = holding.cached(delivered(parcels, partitions).map(learn))
        reports = holding.cached(_regrouped(learned.map(itemgetter(1, 2))))
        (tally,) = total(reports.map(itemgetter(0)), _add)

        engine = unpacked(start)
        _take_tally(engine, tally)
        shards = METHODS[type(chosen)].combine(
            engine, reports.map(itemgetter(1)), learned.map(itemgetter(0)), holding
        )
        about = {"summary": _summary(source, tally), "notes": source.notes}
        return SparkRecommender(frame.sparkSession, packed(engine, about), shards)


def supported(model: str | Model[Any]) -> Model[Any]:
    chosen = resolve(model)
    if type(chosen) not in METHODS:
        raise InputError(f"{chosen.name} does not run on Spark. Choose taste or blend.")
    return chosen


def _check_counts(**counts: object) -> None:
    for name, value in counts.items():
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
            raise InputError(f"{name} is a whole number, 1 or more, not {value!r}.")


def _fit_sample(
    source: Surveyed, model: Model[Any], catalog: Catalog, size: int, holding: Holding
) -> tuple[Contents, float]:
    """The first item side, and the bytes that a shard takes for each rating.

    The work is done on an executor, so no rating of the sample reaches the driver.
    """
    scale, known = source.scale, holding.broadcast((catalog, source.survey.items))

    def fit_parts(parts: list[Ratings]) -> tuple[Contents, float]:
        described, rated = known.value
        engine = Engine(model, scale, described)
        predictor = engine.predictor
        with predictor.adding_ids():
            predictor.items.add_all(rated, np.arange(len(rated), dtype=np.int32))
        engine.learn(merged(parts, scale).take(slice(-size, None)), fit=True)
        rating_bytes = shard_of(engine).nbytes / predictor.learned
        put(shard_of(engine, users=1), engine)
        predictor.history.items[["count", "total"]] = 0, 0.0
        predictor.history.totals[["count", "total"]] = 0, 0.0
        METHODS[type(model)].prepare(engine)
        return packed(engine), rating_bytes

    drawn = source.pieces.map(partial(in_sample, lots=source.survey.lots_holding(size)))
    return delivered(drawn, 1).map(fit_parts).collect()[0]


def _learn_shard(parts: list[Ratings], start: "Broadcast[Contents]") -> tuple[Shard, Tally, Any]:
    engine = unpacked(start.value)
    predictor = engine.predictor
    for _ in predictor.learn(predictor.admit(merged(parts, engine.scale)), refit=False):
        pass
    items = predictor.history.items[: len(predictor.items)]
    tally = Tally(len(predictor.users.indices), items["count"].astype(np.int64), items["total"])
    report = METHODS[type(predictor.model)].report(engine, start.value)
    return shard_of(engine), tally, report


def _regrouped(reports: "RDD[tuple[Tally, Any]]") -> "RDD[tuple[Tally, Any]]":
    """The reports of shards with users, in fewer partitions but enough to keep every core busy."""
    shards = reports.getNumPartitions()
    tasks = max(reports.context.defaultParallelism, math.ceil(shards / SHARDS_IN_A_TASK))

    def addressed(shard: int, own: Iterable[tuple[Tally, Any]]) -> list[Any]:
        return [(shard % tasks, (Place(shard, 0), each)) for each in own if each[0].users]

    return delivered(reports.mapPartitionsWithIndex(addressed), min(tasks, shards)).flatMap(iter)


def _add(one: Tally, other: Tally) -> Tally:
    return Tally(one.users + other.users, one.counts + other.counts, one.totals + other.totals)


def _take_tally(engine: Engine, tally: Tally) -> None:
    """Count every rating in the history's sums, and in each item's fame and quality."""
    history, ranker, rows = engine.predictor.history, engine.ranker, len(tally.counts)
    history.items["count"][:rows], history.items["total"][:rows] = tally.counts, tally.totals
    history.totals[["count", "total"]] = tally.counts.sum(), tally.totals.sum()

    # A link counts for its share of the item's picks, which must stay what the sample found.
    items, (low, high) = ranker.items[:rows], engine.scale
    growth = (tally.counts + SHRINKAGE) / (items["picks"] + SHRINKAGE)
    for row, factor in zip(items[["first_bucket", "buckets"]].tolist(), growth, strict=True):
        ranker.buckets["weights"][row[0] : sum(row)] *= factor
    items["born"] = items["born"] * (tally.counts.sum() / ranker.totals["picks"][0])
    items["picks"] = tally.counts
    items["liking"] = liking = (tally.totals - low * tally.counts) / (high - low)
    ranker.totals[["picks", "liking"]] = tally.counts.sum(), liking.sum()


def _summary(source: Surveyed, tally: Tally) -> dict[str, Any]:
    """As `Ratings.summary` gives it."""
    first, last = map(iso_time, source.survey.times) if source.survey.times else (None, None)
    return {
        "ratings": int(tally.counts.sum()),
        "users": tally.users,
        "items": int(np.count_nonzero(tally.counts)),
        "scale": list(source.scale),
        "mean": float(tally.totals.sum() / tally.counts.sum()),
        "first": first,
        "last": last,
    }
