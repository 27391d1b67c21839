"""Fitting on Spark beside MLlib's ALS, on simulated ratings, with two executor processes."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import palate
from benchmarks.scale import ITEMS, LARGE, SMALL, peak_gigabytes
from benchmarks.timing import Row, race
from palate.evaluation.splits import random_tenth, split

MASTER = "local-cluster[2,1,4096]"
REGULARISATIONS = (0.03, 0.045, 0.06)  # The two ends tie, and 0.1 is far worse.
WARM_UP = 50_000  # Ratings that each side fits first, so that neither is timed while it starts.


class Run(NamedTuple):
    seconds: float
    rmse: float
    label: str = ""


def spark(data: str, folder: Path) -> Iterator[Row]:
    peaks = []
    for size in (SMALL, LARGE):
        _write(size, folder / f"spark-{size}")
        # A process for each, so that the driver's peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            grid = REGULARISATIONS if size == LARGE else ()
            ours, peak, theirs = process.submit(_race, folder / f"spark-{size}", grid).result()
        peaks.append(peak)

    work, best = "taste on Spark, 20M simulated", min(theirs, key=lambda run: run.rmse)
    quickest = min(run.seconds for run in theirs)
    yield race(f"{work}, fit", min(run.seconds for run in ours), "MLlib ALS", quickest, 2, 4)
    yield race(
        f"{work}, the cluster's first fit", ours[0].seconds, "MLlib ALS", quickest, None, None
    )
    errors = f"{ours[0].rmse:.4f}", f"{best.label}: {best.rmse:.4f}"
    yield Row(f"{work}, hold-out RMSE", *errors, ours[0].rmse / best.rmse, 1, ceiling=True)
    for part, small, large in zip(("Python", "JVM"), *peaks, strict=True):
        sizes = f"{large:.2f} GB", f"at 2M: {small:.2f} GB"
        yield Row(f"{work}, peak of the driver's {part}", *sizes, large / small, None)


def _write(size: int, folder: Path) -> None:
    ratings, items = palate.simulate(size, items=ITEMS)
    folder.mkdir()
    items.frame.write_parquet(folder / "items.parquet")
    for name, part in split(ratings, random_tenth, 0)._asdict().items():
        table = part.to_frame().with_columns(pl.col("user", "item").cast(pl.Int32))
        table.write_parquet(folder / f"{name}.parquet")


def _race(
    folder: Path, grid: tuple[float, ...]
) -> tuple[list[Run], tuple[float, float], list[Run]]:
    from pyspark import SparkConf
    from pyspark.ml.recommendation import ALS
    from pyspark.sql import SparkSession

    import palate.spark
    from palate.spark.session import LOOPBACK, QUIET

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    options = {"spark.executor.memory": "4g", "spark.ui.showConsoleProgress": "false"}
    conf = SparkConf().setAll(list((QUIET | LOOPBACK | options).items()))
    with SparkSession.builder.master(MASTER).config(conf=conf).getOrCreate() as session:
        train, test = (
            session.read.parquet(f"{folder}/{name}.parquet") for name in ("train", "test")
        )
        few, items = train.limit(WARM_UP).repartition(2), folder / "items.parquet"

        palate.spark.fit(few, items=items).unpersist()
        ours, peaks = [], None
        for _ in grid or [None]:  # Each side gets as many runs.
            start = time.perf_counter()
            model = palate.spark.fit(train, items=items)
            seconds = time.perf_counter() - start
            jvm = session._jvm.ProcessHandle.current().pid()
            peaks = peaks or (peak_gigabytes(), peak_gigabytes(jvm))
            predicted = model.predict(test).selectExpr("user", "item", "rating as prediction")
            ours.append(Run(seconds, _rmse(test.join(predicted, ["user", "item"]), model.summary)))
            model.unpersist()

        theirs = []
        for regularisation in grid:
            als = ALS(rank=16, maxIter=15, regParam=regularisation, seed=0)
            als.setNumBlocks(2)  # One for each core, which is quicker than its default of ten.
            als.fit(few, {als.maxIter: 1})
            start = time.perf_counter()
            fitted = als.fit(train)
            seconds = time.perf_counter() - start
            error = _rmse(fitted.transform(test), model.summary)
            theirs.append(Run(seconds, error, f"MLlib ALS, regParam {regularisation}"))
    return ours, peaks, theirs


def _rmse(scored: Any, summary: dict[str, Any]) -> float:
    """Predictions are clipped to the scale, and the mean stands in for a missing one."""
    low, high = summary["scale"]
    guess = f"least(greatest(nanvl(prediction, {summary['mean']}), {low}), {high})"
    return scored.selectExpr(f"sqrt(avg(pow({guess} - rating, 2)))").first()[0]
