"""Frames in and out of a recommender's batch calls."""

import math
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from palate.data import Ratings, Scale, as_id
from palate.history.listing import stored_ratings
from palate.models.loops import Batch
from palate.models.predictor import Predictor
from palate.recommender.queries import several
from palate.recommender.results import BASES


def predictions(predictor: Predictor, pairs: pl.DataFrame, time: float) -> pl.DataFrame:
    """A `Prediction`'s columns for each pair, at its own time or else at `time`."""
    users, items = predictor.users.find_all(pairs["user"]), predictor.items.find_all(pairs["item"])
    times = pairs["time"].fill_null(time).to_numpy(writable=True)
    guesses = predictor.guess_all(Batch.of(users, items, times, times))
    basis = 2 * (guesses["known_user"] > 0).astype(np.uint8) + (guesses["known_item"] > 0)
    return pairs.select("user", "item").with_columns(
        *(pl.Series(name, guesses[name], nan_to_null=True) for name in ("rating", "low", "high")),
        basis=pl.Series([name for row in BASES for name in row]).gather(basis),
    )


def as_views(pairs: pl.DataFrame, scale: Scale) -> Ratings:
    """Pairs in time order, with NaN for a rating."""
    pairs = pairs.sort("time", maintain_order=True, nulls_last=True)
    rows = np.arange(len(pairs), dtype=np.int32)
    no_ratings, times = np.full(len(pairs), math.nan), pairs["time"].to_numpy()
    return Ratings(rows, rows, no_ratings, times, pairs["user"], pairs["item"], scale)


def user_column(users: Any) -> pl.Series:
    return pl.Series("user", list(map(as_id, several(users, "user"))), pl.String)


def without_repeats(predictor: Predictor, ratings: Ratings) -> Ratings:
    """Untimed ratings, less the pairs that would end where they already stand.

    With no times to show that "3, then 4" is old news, a second import would apply it again.
    """
    if ratings.timed or not predictor.learned:
        return ratings
    batch = predictor.look_up(ratings)
    rows = pl.DataFrame({"user": ratings.users, "item": ratings.items, "rating": ratings.values})
    final = rows.select(pl.col("rating").last().over("user", "item")).to_series().to_numpy()
    return ratings.take(final != stored_ratings(predictor.history, batch.users, batch.items))


def like(given: Any, frame: pl.DataFrame, *, row_for_row: bool = False) -> Any:
    """The frame in the library that `given` came from, or else in Polars."""
    theirs = nw.from_native(given, pass_through=True, allow_series=True)
    if not isinstance(theirs, nw.DataFrame | nw.Series) or theirs.implementation.is_polars():
        return frame
    columns = {name: column.to_numpy() for name, column in frame.to_dict().items()}
    ours = nw.from_dict(columns, backend=theirs.implementation).to_native()
    if row_for_row and theirs.implementation.is_pandas_like():
        ours.index = given.index  # pandas lines up an assigned column by index, and not by place.
    return ours
