"""A model's folder: Parquet, which Spark can write wherever it keeps data. It holds no code.

The item side and each shard are one safetensors blob, cut into rows, with a checksum on each row.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import safetensors.numpy
from py4j.protocol import Py4JJavaError
from pyspark import RDD
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from palate.errors import InputError
from palate.recommender import model_file
from palate.recommender.packing import Contents
from palate.spark.frames import Place, as_frame
from palate.spark.routing import delivered
from palate.spark.shards import Shard, shard_of, unpacked

VERSION = 1
SCHEMA = "version long, shards long, shard long, start long, checksum long, content binary"
ITEM_SIDE = -1  # In place of a shard's number.
ROW_BYTES = 1 << 18  # Spark reads and writes rows by the hundred, whatever their size.
ROWS = 64  # That cross into Spark together.


def check_free(spark: SparkSession, path: str | os.PathLike[str]) -> None:
    """Spark empties a folder before it writes there, so a failure would lose the older model."""
    files, place = _located(spark, path)
    if files.exists(place):
        raise InputError(f"{path} exists. Save the model to a new folder.")


def write(
    spark: SparkSession, items: Contents, shards: "RDD[Shard]", path: str | os.PathLike[str]
) -> None:
    count = shards.getNumPartitions()

    def rows_of_shard(number: int, own: Iterable[Shard]) -> Iterator[pl.DataFrame]:
        (shard,) = own
        return _rows(_shard_bytes(shard), number, count)

    first = spark.sparkContext.parallelize(list(_rows(_item_bytes(items), ITEM_SIDE, count)), 1)
    rows = as_frame(spark, first, SCHEMA).union(
        as_frame(spark, shards.mapPartitionsWithIndex(rows_of_shard), SCHEMA)
    )
    with _explained(f"{path} cannot be written. Choose a folder that every executor can write to."):
        check_free(spark, path)
        try:
            rows.write.parquet(os.fspath(path))
        except BaseException:
            files, place = _located(spark, path)
            with suppress(Py4JJavaError):  # Spark takes back its files, but leaves their folder.
                files.delete(place, False)
            raise


def read(spark: SparkSession, path: str | os.PathLike[str]) -> tuple[Contents, "RDD[Shard]"]:
    """The item side, and the shards, each of which raises `ValueError` if it is not whole."""
    files, place = _located(spark, path)
    if not files.exists(place):
        raise InputError(f"There is no model folder {path}. Make one with the model's save.")
    rows = spark.read.schema(SCHEMA).parquet(os.fspath(path))
    first = pl.DataFrame(rows.where(rows.shard == ITEM_SIDE).toArrow()).sort("start")
    version, count = first["version"][0], first["shards"][0]
    if version > VERSION:
        raise InputError(
            f"{path} has format version {version}, and this Palate reads up to {VERSION}. "
            "Upgrade Palate."
        )
    items = _items_in(_whole(first.select("checksum", "content").rows()))
    parcels = rows.where(rows.shard != ITEM_SIDE).rdd.map(
        lambda row: (row.shard, (Place(0, row.start), (row.checksum, row.content)))
    )
    blank = shard_of(unpacked(items), users=1)
    return items, delivered(parcels, count).map(_whole).map(partial(_shard_in, blank=blank))


def reading(path: str | os.PathLike[str]) -> AbstractContextManager[None]:
    """A context in which whatever is wrong with the folder becomes one message."""
    return _explained(
        f"{path} is not a whole Palate model for Spark: it is cut off, damaged or another kind of "
        "folder. Restore it from a copy, or fit it again.",
        ValueError,
        LookupError,
        safetensors.SafetensorError,
    )


@contextmanager
def _explained(message: str, *others: type[Exception]) -> Iterator[None]:
    failures: tuple[type[Exception], ...] = (Py4JJavaError, PySparkException, *others)
    try:
        yield
    except InputError:
        raise
    except failures as error:
        raise InputError(message) from error


def _located(spark: SparkSession, path: str | os.PathLike[str]) -> tuple[Any, Any]:
    """Hadoop's file system for the path, and the path in its terms."""
    session: Any = spark
    with _explained(f"Spark cannot reach {path}. Give a path that it can read and write."):
        place = session._jvm.org.apache.hadoop.fs.Path(os.fspath(path))
        return place.getFileSystem(session._jsc.hadoopConfiguration()), place


def _rows(blob: bytes, shard: int, shards: int) -> Iterator[pl.DataFrame]:
    checksum = zlib.crc32(blob)
    for first in range(0, len(blob), ROWS * ROW_BYTES):
        starts = range(first, len(blob), ROW_BYTES)[:ROWS]
        contents = [blob[start : start + ROW_BYTES] for start in starts]
        yield pl.DataFrame(
            [
                (VERSION, shards, shard, start, checksum, content)
                for start, content in zip(starts, contents, strict=True)
            ],
            [column.split()[0] for column in SCHEMA.split(",")],
            orient="row",
        )


def _whole(rows: list[tuple[int, bytes]]) -> dict[str, Any]:
    blob = b"".join(content for _, content in rows)
    if {checksum for checksum, _ in rows} != {zlib.crc32(blob)}:
        raise ValueError("the checksum is wrong")
    return safetensors.numpy.load(blob)


def _item_bytes(items: Contents) -> bytes:
    header = np.frombuffer(items.header.encode(), np.uint8)
    version = np.array([model_file.VERSION])
    return safetensors.numpy.save({**items.blobs, "header": header, "version": version})


def _items_in(blobs: dict[str, Any]) -> Contents:
    if blobs.pop("version")[0] != model_file.VERSION:
        raise InputError("The model is from another version of Palate. Fit it again.")
    return Contents(blobs.pop("header").tobytes().decode(), blobs)


def _shard_bytes(shard: Shard) -> bytes:
    blobs = {name: array.view(np.uint8) for name, array in shard.arrays.items()}
    names = np.frombuffer(shard.names.to_frame().write_ipc_stream(None).getvalue(), np.uint8)
    return safetensors.numpy.save({**blobs, "names": names, "learned": np.array([shard.learned])})


def _shard_in(blobs: dict[str, Any], blank: Shard) -> Shard:
    """The types of the rows are those of the item side, which has checked them."""
    return Shard(
        pl.read_ipc_stream(blobs["names"].tobytes()).to_series(),
        int(blobs["learned"][0]),
        blobs["accounts"].view(blank.accounts.dtype),
        blobs["entries"].view(blank.entries.dtype),
        blobs["lookup"].view(blank.lookup.dtype),
        {name: blobs[name].view(table.dtype) for name, table in blank.tables.items()},
    )
