"""The border between Spark's DataFrames and Python. Rows cross it in Arrow, many at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import polars as pl
import pyarrow as pa
from pyspark import RDD
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.classic.dataframe import DataFrame as ClassicDataFrame

from palate.data.columns import Choice, Columns
from palate.data.layout import lay_out
from palate.data.tables.table import SAMPLE_ROWS, Table
from palate.errors import InputError

Result = TypeVar("Result")

PIECE_ROWS = 1_000_000  # Read in one go: enough to settle a date format, in some tens of MB.
NAME = "The DataFrame"
UNNAMED = r"_c?\d+"  # What Spark calls the columns of tuples, or of a file with no header.


class Place(NamedTuple):
    """Where some rows start. Places sort in the DataFrame's own order."""

    partition: int
    row: int


class Layout(NamedTuple):
    """The columns that play a role. They are chosen once, so that all partitions agree."""

    frame: DataFrame
    header: list[str] | None
    options: dict[str, Choice]  # For `read_ratings` or `read_pairs`.
    notes: list[str]


def checked_frame(frame: Any) -> DataFrame:
    if isinstance(frame, ClassicDataFrame):
        return frame
    if isinstance(frame, DataFrame):
        raise InputError("Spark Connect has no broadcasts. Use a session that is not remote.")
    raise InputError(
        f"Give a Spark DataFrame, not a {type(frame).__module__}.{type(frame).__name__}. Make one "
        "with spark.read or spark.createDataFrame."
    )


def layout_of(frame: DataFrame, given: Mapping[str, Choice], *, rated: bool) -> Layout:
    """Give out the roles as one machine would, from the names and the first rows."""
    names, frame = frame.columns, _numbered(frame)
    header = None if all(re.fullmatch(UNNAMED, name) for name in names) else names
    first = pl.DataFrame(frame.limit(SAMPLE_ROWS).toArrow())
    if first.is_empty():
        return Layout(frame.limit(0), header, {}, [])
    columns = Columns(_table(first, header, NAME), given)
    lay_out(columns, rated=rated)
    used = sorted(columns.roles.values())
    options: dict[str, Choice] = {"time_col": "none"}
    # A time of day has no option. It is found again beside its date.
    options |= {f"{role}_col": used.index(columns.roles[role]) + 1 for role in columns.roles}
    options.pop("clock_col", None)
    chosen = frame.select(*(frame.columns[column] for column in used))
    return Layout(chosen, header and [header[column] for column in used], options, columns.notes())


def read_pieces(
    frame: DataFrame, header: list[str] | None, read: Callable[[Place, Table], Result]
) -> "RDD[Result]":
    """What `read` makes of each piece of each partition."""
    frame = _numbered(frame)
    schema = frame.limit(0).toArrow().schema

    def read_partition(partition: int, messages: Iterable[bytes]) -> Iterator[Result]:
        name, row = f"Partition {partition} of the DataFrame", 0
        for rows in _gathered(pa.ipc.read_record_batch(each, schema) for each in messages):
            yield read(Place(partition, row), _table(rows, header, name, row + 1))
            row += len(rows)

    # The batches behind `toArrow`. The public `mapInArrow` takes over twice as long, and would need
    # a second Python process to turn its results into an RDD.
    batches = frame._jdf.toArrowBatchRdd().toJavaRDD()
    messages: RDD[bytes] = RDD(batches, frame.sparkSession.sparkContext, NoOpSerializer())
    return messages.mapPartitionsWithIndex(read_partition)


def as_frame(spark: SparkSession, parts: "RDD[pl.DataFrame]", schema: str) -> DataFrame:
    """The rows of all the parts, whose columns are those of `schema`."""

    def decode(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for stream in chain.from_iterable(batch.column(0) for batch in batches):
            table = pa.ipc.open_stream(stream.as_buffer()).read_all()
            fields = [(each.name, _NARROW.get(each.type, each.type)) for each in table.schema]
            yield from table.cast(pa.schema(fields)).to_batches()

    def encode(part: pl.DataFrame) -> tuple[bytes]:
        return (part.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue(),)

    return spark.createDataFrame(parts.map(encode), "rows binary").mapInArrow(decode, schema)


_NARROW = {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}  # Spark's own types.


def _numbered(frame: DataFrame) -> DataFrame:
    """Names may repeat, or hold dots, and positions do neither."""
    return frame.toDF(*(f"_{column}" for column in range(len(frame.columns))))


def _table(rows: pl.DataFrame, header: list[str] | None, name: str, first_row: int = 1) -> Table:
    facts = {"name": name, "form": "frame", "from_file": False, "first_row": first_row}
    return Table.of(rows.lazy(), header, **facts)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pl.DataFrame]:
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= PIECE_ROWS:
            yield pl.DataFrame(pa.Table.from_batches(waiting))
            waiting = []
    if any(map(len, waiting)):
        yield pl.DataFrame(pa.Table.from_batches(waiting))
