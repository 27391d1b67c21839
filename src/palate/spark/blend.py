"""`blend` in parts. All that it keeps of an item is a mean and a sum, so the result is exact."""

import operator

import numpy as np
from numpy.typing import NDArray
from pyspark import RDD

from palate.history.listing import all_entries
from palate.recommender.engine import Engine
from palate.recommender.packing import Contents
from palate.spark.holding import Holding
from palate.spark.shards import Shard
from palate.spark.sums import total


def prepare(engine: Engine) -> None:
    """The sample serves only the lists."""
    predictor = engine.predictor
    predictor.state = predictor.model.start(predictor.history)
    predictor.reserve(0)


def report(engine: Engine, start: Contents) -> NDArray[np.float64]:
    """For each item, the sum of its raters' means. Every user is left standing."""
    predictor = engine.predictor
    predictor.state.seats.fill(0)
    raters, entries = all_entries(predictor.history)
    sums = np.bincount(
        entries["item"], _means(predictor.history.users)[raters], len(predictor.items)
    )
    return sums.astype(np.float64)


def combine(
    engine: Engine, reports: "RDD[NDArray[np.float64]]", shards: "RDD[Shard]", holding: Holding
) -> "RDD[Shard]":
    (sums,) = total(reports, operator.add)
    items = engine.predictor.state.items[: len(sums)]
    items["standing_means"] = sums
    items["mean"] = _means(engine.predictor.history.items[: len(sums)])
    return shards


def _means(tallies: NDArray[np.void]) -> NDArray[np.float64]:
    means: NDArray[np.float64] = tallies["total"] / np.maximum(tallies["count"], 1)
    return means
