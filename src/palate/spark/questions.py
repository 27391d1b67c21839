"""Batch questions. Each row goes to its user's shard, where an ordinary recommender answers it."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from pyspark import RDD, Broadcast
from pyspark.sql import DataFrame

from palate.data import read_pairs
from palate.data.tables.table import Table, cell
from palate.errors import InputError
from palate.history import STRANGER
from palate.recommender import batches
from palate.recommender.packing import Contents
from palate.recommender.recommender import around
from palate.spark.frames import Place, layout_of, read_pieces
from palate.spark.routing import delivered, rows_by_shard, shards_of
from palate.spark.shards import Shard, lay_trails, put, unpacked

PREDICTIONS = (
    "user string, item string, time timestamp, rating double, low double, high double, basis string"
)
LISTS = (
    "user string, rank long, item string, title string, rating double, because string, "
    "low double, high double"
)
ROWS = 100_000  # Of answers that cross into Spark together: some MB.

Parcels = list[tuple[int, tuple[Place, pl.DataFrame]]]


def pairs_by_shard(
    frame: DataFrame, shards: int, given: dict[str, Any], date_format: str | None
) -> "RDD[list[pl.DataFrame]]":
    layout = layout_of(frame, given, rated=False)
    options: dict[str, Any] = {**layout.options, "date_format": date_format}

    def read(place: Place, table: Table) -> Parcels:
        return _addressed(place, read_pairs(table, **options), shards)

    return delivered(read_pieces(layout.frame, layout.header, read).flatMap(iter), shards)


def users_by_shard(frame: DataFrame, shards: int) -> "RDD[list[pl.DataFrame]]":
    if "user" not in frame.columns and len(frame.columns) != 1:
        raise InputError('Give users as a list, or as a frame with a column called "user".')

    def read(place: Place, table: Table) -> Parcels:
        return _addressed(place, batches.user_column(table.select(user=cell(0))).to_frame(), shards)

    users = frame.select("user") if "user" in frame.columns else frame
    return delivered(read_pieces(users, None, read).flatMap(iter), shards)


def predict(
    job: tuple[Shard, list[pl.DataFrame]], items: "Broadcast[Contents]", time: float
) -> Iterator[pl.DataFrame]:
    shard, asked = job
    if asked:
        predictor = put(shard, unpacked(items.value)).predictor
        for pairs in pl.concat(asked).iter_slices(ROWS):
            microseconds = (pairs["time"].fill_null(time) * 1e6).round().cast(pl.Int64)
            moments = microseconds.cast(pl.Datetime("us", "UTC"))
            yield batches.predictions(predictor, pairs, time).insert_column(2, moments)


def recommend(
    job: tuple[Shard, list[pl.DataFrame] | None], items: "Broadcast[Contents]", **query: Any
) -> Iterator[pl.DataFrame]:
    """Lists for the users who were asked for, or else for all of the shard's."""
    shard, asked = job
    if asked == []:
        return
    engine = put(shard, unpacked(items.value))
    users = shard.names[1:] if asked is None else pl.concat(asked)["user"]
    lay_trails(engine, {*engine.predictor.users.find_all(users).tolist()} - {STRANGER})
    rec, size = around(engine), ROWS // max(query["n"], 1) + 1
    for start in range(0, len(users), size):
        yield rec.recommend_many(users[start : start + size], **query)


def _addressed(place: Place, rows: pl.DataFrame, shards: int) -> Parcels:
    homes = shards_of(rows["user"], shards)
    return [(shard, (place, rows[own])) for shard, own in rows_by_shard(homes)]
