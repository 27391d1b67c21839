"""A fitted model whose users are spread over a cluster."""

import json
import os
from contextlib import ExitStack
from functools import cached_property, partial
from time import time as now
from typing import Any

from pyspark import RDD, Broadcast
from pyspark.sql import DataFrame, SparkSession

from palate.data import as_time
from palate.data.columns import Choice
from palate.errors import InputError
from palate.recommender import Recommender, batches, queries
from palate.recommender.packing import Contents
from palate.recommender.recommender import around
from palate.spark import folder, questions
from palate.spark.frames import as_frame, checked_frame
from palate.spark.holding import AS_THEY_ARE
from palate.spark.shards import Shard, joined, lay_trails, put, unpacked, without_ranker


class SparkRecommender:
    """What `fit` and `load` give. It answers in batches, and learns no more.

    `summary` is as `Ratings.summary` gives it, and `notes` say what reading left out or assumed.
    """

    def __init__(self, spark: SparkSession, items: Contents, shards: "RDD[Shard]") -> None:
        header = json.loads(items.header)
        self.summary: dict[str, Any] = header["summary"]
        self.notes: tuple[str, ...] = tuple(header["notes"])
        self.partitions = shards.getNumPartitions()
        self._spark, self._items, self._name = spark, items, header["model"]
        self._shards = shards.persist(AS_THEY_ARE)
        with ExitStack() as undo:
            undo.callback(self.unpersist)
            shards._jrdd.count()  # Python's own count would read every shard back.
            undo.pop_all()

    def __repr__(self) -> str:
        size = f"{self.summary['ratings']:,} ratings in {self.partitions} partitions"
        return f"<SparkRecommender: {self._name}, {size}>"

    def predict(
        self,
        pairs: DataFrame,
        at: Any = None,
        *,
        user_col: Choice = None,
        item_col: Choice = None,
        time_col: Choice = None,
        date_format: str | None = None,
    ) -> DataFrame:
        """`user`, `item`, `time` and a `Prediction`'s fields for each pair, in no set order.

        A time in `pairs` overrides `at`, which defaults to the time of this call.
        """
        time = now() if at is None else as_time(at)
        given = {"user": user_col, "item": item_col, "time": time_col}
        asked = questions.pairs_by_shard(checked_frame(pairs), self.partitions, given, date_format)
        answer = partial(questions.predict, items=self._for_predictions, time=time)
        return as_frame(self._spark, self._shards.zip(asked).flatMap(answer), questions.PREDICTIONS)

    def recommend(
        self,
        users: Any = None,
        n: int = 10,
        *,
        offset: int = 0,
        genres: Any = None,
        among: Any = None,
        exclude: Any = None,
        by: str = "next",
        at: Any = None,
    ) -> DataFrame:
        """What `Recommender.recommend_many` gives, for a DataFrame or list of users, or for all."""
        filters = {"genres": genres, "among": among, "exclude": exclude}
        query: dict[str, Any] = {
            name: list(queries.several(given))
            for name, given in filters.items()
            if given is not None
        }
        query |= {"n": n, "offset": offset, "by": by, "at": now() if at is None else as_time(at)}
        around(unpacked(without_ranker(self._items))).recommend_many([], **query)  # It checks them.

        jobs: RDD[Any] = self._shards.map(lambda shard: (shard, None))
        if users is not None:
            if not isinstance(users, DataFrame):
                names = batches.user_column(users).to_list()
                users = self._spark.createDataFrame([(name,) for name in names], "user string")
            jobs = self._shards.zip(questions.users_by_shard(checked_frame(users), self.partitions))
        answer = partial(questions.recommend, items=self._for_lists, **query)
        return as_frame(self._spark, jobs.flatMap(answer), questions.LISTS)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a new folder, on any file system that Spark can reach."""
        folder.write(self._spark, self._items, self._shards, path)

    def to_recommender(self) -> Recommender:
        """An ordinary recommender that gives the same answers, and can go on learning.

        This is the one call that brings the ratings and the users to the driver.
        """
        engine = put(joined(list(self._shards.toLocalIterator())), unpacked(self._items))
        lay_trails(engine, engine.predictor.users.indices.values())
        return around(engine)

    def unpersist(self) -> None:
        """Free the cluster's memory. Another question would have Spark work the shards out anew."""
        self._shards.unpersist()

    @cached_property
    def _for_predictions(self) -> "Broadcast[Contents]":
        return self._spark.sparkContext.broadcast(without_ranker(self._items))

    @cached_property
    def _for_lists(self) -> "Broadcast[Contents]":
        return self._spark.sparkContext.broadcast(self._items)


def load(path: str | os.PathLike[str], spark: SparkSession | None = None) -> SparkRecommender:
    """Open a folder that `SparkRecommender.save` wrote, in `spark` or else the active session."""
    spark = spark or SparkSession.getActiveSession()
    if spark is None:
        raise InputError("No Spark session is active. Start one, and pass it as spark=.")
    with folder.reading(path):
        return SparkRecommender(spark, *folder.read(spark, path))
