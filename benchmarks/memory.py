"""What a rating, a user and an item cost in memory, on simulated ratings."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import palate
from benchmarks.timing import Row

MODELS = ("taste", "blend", "itfa")
RATINGS, MORE = 1_000_000, 200_000


def memory(data: str, folder: Path) -> Iterator[Row]:
    """Each is the difference that more of them make to a loaded model, with all else the same."""
    doubled, items = palate.simulate(2 * RATINGS, users=5000, items=4000)
    ratings = doubled.take(slice(None, None, 2))
    rows, ids = np.arange(len(ratings)), pl.int_range(MORE, eager=True).cast(pl.String)
    spread = (rows % MORE).astype(np.int32)
    stocked = items.frame.sample(MORE, with_replacement=True, seed=0).with_columns(item=ids)
    variants = {
        "rating": (doubled, items, len(doubled) - len(ratings)),
        "user": (replace(ratings, users=spread, user_ids=ids), items, MORE - 5000),
        "item": (replace(ratings, items=spread, item_ids=ids), stocked, MORE - len(items)),
    }
    for model in MODELS:
        usual = _resident(model, ratings, items, folder)
        for kind, (*variant, added) in variants.items():
            size = (_resident(model, *variant, folder) - usual) / added
            most = None if kind == "rating" else 1500
            yield Row(f"{model}, each {kind}", "", "", size, most, unit=" B", ceiling=True)


def _resident(model: str, ratings: palate.Ratings, items: object, folder: Path) -> int:
    """The memory of a new process that has loaded the model, less any links between items."""
    palate.Recommender(model, items).fit(ratings).save(folder / "model")
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_load, folder / "model").result()


def _load(path: Path) -> int:
    rec = palate.load(path)
    ranker = rec._engine.ranker
    links = int(ranker.totals["buckets_used"][0]) * ranker.buckets.itemsize
    return psutil.Process().memory_info().rss - links
