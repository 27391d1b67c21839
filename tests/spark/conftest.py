"""One cluster of two executor processes, on loopback, for all of these tests."""

import shutil
import sys
from pathlib import Path

import pytest

import palate
from palate.spark.session import AS_PARTITIONS, LOOPBACK, QUIET
from tests.conftest import require
from tests.spark.sparking import LIGHT_JVM, MASTER, messy, to_spark


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    require(shutil.which("java"), "needs Java")
    options = {
        "spark.executorEnv.PYTHONPATH": str(Path(palate.__file__).resolve().parents[1]),
        "spark.executor.extraJavaOptions": LIGHT_JVM,
        "spark.driver.extraJavaOptions": LIGHT_JVM,
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.showConsoleProgress": "false",
        "spark.task.maxFailures": "1",
        "spark.locality.wait": "0",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master(MASTER)
        session = builder.config(map=QUIET | LOOPBACK | AS_PARTITIONS | options).getOrCreate()
    yield session
    gateway = session.sparkContext._gateway
    session.stop()
    gateway.shutdown()
    gateway.proc.communicate()


@pytest.fixture(scope="session")
def small_taste(spark):
    """Fitted with a sample of a quarter of the ratings."""
    rows, items = messy()
    return palate.spark.fit(to_spark(spark, rows), items=items, partitions=3, sample=5000)
