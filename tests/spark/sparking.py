"""What the tests on Spark share."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import palate

MASTER = "local-cluster[2,1,1024]"
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # These runs are too short to repay more.
AT = 1_900_000_000

ON_THE_CLUSTER = [
    pytest.mark.xdist_group("spark"),
    # PySpark warns of its own libraries' versions, and leaves sockets to the garbage collector.
    pytest.mark.filterwarnings("ignore::FutureWarning:pyspark"),
    pytest.mark.filterwarnings("ignore:unclosed:ResourceWarning"),
]


def to_spark(spark, rows, partitions=2):
    """The rows in their own order, in that many partitions."""
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", -(-len(rows) // partitions))
    try:
        return spark.createDataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))
    finally:
        spark.conf.unset("spark.sql.execution.arrow.maxRecordsPerBatch")


def from_spark(frame, *keys):
    return pl.DataFrame(frame.toArrow()).sort(*keys)


@cache
def messy():
    """Simulated ratings out of order, with repeats, corrections, and ids written in two ways."""
    ratings, items = palate.simulate(20_000, users=300, items=400)
    rows = ratings.to_frame().with_columns(pl.col("time").dt.epoch("s"))
    flipped = rows.with_columns(rating=pl.col("rating").reverse(), user=" " + pl.col("user"))
    later, earlier = (flipped.with_columns(pl.col("time") + shift) for shift in (500, -500))
    unrated = rows.head(3).with_columns(rating=pl.lit(None, pl.Float64))
    rows = pl.concat([rows, flipped[::40], later[1::40], earlier[2::40], rows[3::40], unrated])
    return rows[np.random.default_rng(0).permutation(len(rows))], items


def pairs_of(rows):
    """Distinct pairs: rated, not rated, and with an unknown user or item."""
    pairs = rows.select(pl.col("user").str.strip_chars(), pl.col("item").reverse(), "time")[:2000]
    unknown = [("nobody", pairs["item"][0], None), (pairs["user"][0], "nothing", None)]
    strangers = pl.DataFrame([*unknown, ("nobody", "nothing", None)], pairs.schema, orient="row")
    return pl.concat([pairs, strangers]).unique(["user", "item"]).sort("user", "item")
