"""Simulated data in shapes that nothing was tuned to."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import palate
from palate import Catalog, Ratings

Data = tuple[Ratings, Catalog]
MILLION = 1_000_000


def long_ids() -> Data:
    ratings, items = palate.simulate(MILLION)
    user, item = "someone." * 12, "catalogue/films/" * 6
    return (
        replace(ratings, user_ids=user + ratings.user_ids, item_ids=item + ratings.item_ids),
        Catalog(items.frame.with_columns(item=item + pl.col("item"))),
    )


def two_ratings_each() -> Data:
    ratings, items = palate.simulate(4 * MILLION)
    users = np.random.default_rng(0).permutation(len(ratings)).astype(np.int32) // 2
    ids = pl.int_range(1, len(ratings) // 2 + 1, eager=True).cast(pl.String)
    return replace(ratings, users=users, user_ids=ids), items


def one_item_for_all() -> Data:
    ratings, items = palate.simulate(MILLION, users=MILLION // 4)
    _, firsts = np.unique(ratings.users, return_index=True)
    rated = ratings.items.copy()
    rated[firsts] = rated[0]
    return replace(ratings, items=rated), items


def many_categories() -> Data:
    ratings, items = palate.simulate(MILLION, items=20_000)
    names = pl.Series([f"Aisle {number}" for number in range(5000)])
    draws = np.random.default_rng(0).integers(len(names), size=(3, len(items)))
    genres = pl.concat_list(names.gather(draw) for draw in draws).list.unique(maintain_order=True)
    return ratings, Catalog(items.frame.with_columns(genres=genres))


def write(ratings: Ratings, items: Catalog, folder: Path) -> None:
    table = ratings.to_frame().with_columns(pl.col("time").dt.epoch("s"))
    table.write_csv(folder / "ratings.csv")
    described = items.frame.select("item", "title", pl.col("genres").list.join("|"))
    described.write_csv(folder / "movies.csv")


SHAPES: dict[str, Callable[[], Data]] = {
    "1k": lambda: palate.simulate(1000),
    "1M": lambda: palate.simulate(MILLION),
    "long-ids": long_ids,
    "1M-items": lambda: palate.simulate(3 * MILLION, items=MILLION),
    "2M-users": two_ratings_each,
    "one-account": lambda: palate.simulate(200_000, users=1, items=400_000),
    "one-item": one_item_for_all,
    "categories": many_categories,
    "20M": lambda: palate.simulate(20 * MILLION, items=27_000),
}
