"""A Spark session for one command, and the ratings that the command names as a DataFrame."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from palate.data import Ratings
from palate.data.wording import quoted
from palate.errors import InputError

MASTERS = r"local(-cluster)?(\[.+\])?|yarn|(spark|k8s)://.+"
EXAMPLES = "Give one such as local[*] or spark://HOST:7077"
QUIET = {"spark.ui.enabled": "false", "spark.log.level": "ERROR"}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
# Otherwise rows from the driver become part of the query's plan, which is slow at any size.
AS_PARTITIONS = {"spark.sql.execution.arrow.localRelationThreshold": "0"}
PARTITION_ROWS = 250_000  # Each batch of them is a task. Spark's own 10,000 make far too many.


@contextmanager
def session(master: str) -> Iterator[SparkSession]:
    """A new session that ends with the block, or else the one that is already running there."""
    if (running := SparkSession.getActiveSession()) and running.sparkContext.master == master:
        yield running
        return
    if not re.fullmatch(MASTERS, master):
        raise InputError(f"{quoted(master)} is not a Spark master. {EXAMPLES}.")
    if not which("java") and not os.environ.get("JAVA_HOME"):
        raise InputError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    options: dict[str, Any] = QUIET | AS_PARTITIONS
    options["spark.sql.execution.arrow.maxRecordsPerBatch"] = PARTITION_ROWS
    options["spark.ui.showConsoleProgress"] = sys.stderr.isatty()
    if master.startswith("local"):
        options |= LOOPBACK
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        spark = (
            SparkSession.builder.master(master).appName("palate").config(map=options).getOrCreate()
        )
    except (Py4JJavaError, PySparkException) as error:
        raise InputError(
            f"Spark did not start with the master {quoted(master)}. {EXAMPLES}, and check that "
            "Java is 17 or later."
        ) from error
    try:
        yield spark
    finally:
        spark.stop()


def is_for_spark(data: str) -> bool:
    """Whether only Spark can read it: a URL, or a folder of parts such as Spark writes."""
    return "://" in data or (os.path.isdir(data) and any(Path(data).rglob("part-*.parquet")))  # noqa: PTH112


def read_parquet(spark: SparkSession, data: str) -> DataFrame:
    try:
        return spark.read.parquet(data)
    except (Py4JJavaError, PySparkException) as error:
        raise InputError(
            "Spark cannot read DATA as Parquet. Check the path. For another format, load a "
            "DataFrame and call palate.spark.fit."
        ) from error


def distributed(spark: SparkSession, ratings: Ratings) -> DataFrame:
    return spark.createDataFrame(ratings.to_frame().to_arrow())
