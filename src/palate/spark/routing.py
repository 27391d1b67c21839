"""Which shard a user belongs to, and getting rows there."""

import zlib
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pyspark import RDD

from palate.spark.frames import Place

Parcel = TypeVar("Parcel")

LOTS = 4096  # The sample is drawn by lot. At a billion ratings, one lot holds a quarter million.


def lots_of(users: pl.Series) -> NDArray[np.int64]:
    """Each user's lot. It takes the hash's high bits, so that a lot spreads over all shards."""
    return _hashes(users) * LOTS >> 32


def shards_of(users: pl.Series, shards: int) -> NDArray[np.int64]:
    return _hashes(users) % shards


def rows_by_shard(shards: NDArray[np.int64]) -> Iterator[tuple[int, NDArray[Any]]]:
    """Each shard that is named, with the rising positions of its rows."""
    groups = pl.DataFrame({"shard": shards}).with_row_index().group_by("shard").agg("index")
    for shard, rows in zip(groups["shard"], groups["index"], strict=True):
        yield shard, rows.to_numpy()


def delivered(parcels: "RDD[tuple[int, tuple[Place, Parcel]]]", shards: int) -> "RDD[list[Parcel]]":
    """One list for each shard, of the parcels that are addressed to it, in order of place."""

    def in_order(arrived: Iterable[tuple[int, tuple[Place, Parcel]]]) -> list[list[Parcel]]:
        placed = sorted((parcel for _, parcel in arrived), key=itemgetter(0))
        return [[parcel for _, parcel in placed]]

    return parcels.partitionBy(shards, int).mapPartitions(in_order)


def _hashes(users: pl.Series) -> NDArray[np.int64]:
    """A saved model depends on these, so they may not change with a library's version."""
    sums = np.fromiter(map(zlib.crc32, users.cast(pl.Binary).to_list()), np.uint64, len(users))
    # A CRC is linear, so ids that look alike would fall into a pattern. Multiplying breaks it.
    return (sums * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)).astype(np.int64)
