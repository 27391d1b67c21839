"""Ratings in pieces: each is read by the ordinary reader, then cut up by user and joined again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.data import Ratings, Scale, read_ratings
from palate.data.arranging import arrange
from palate.data.cells import Cells
from palate.data.faults import BadRowError
from palate.data.scale import FIVE_STARS
from palate.data.tables.table import Table
from palate.errors import InputError
from palate.spark.frames import Place
from palate.spark.routing import lots_of, rows_by_shard, shards_of


class Piece(NamedTuple):
    """Some rows of a partition. A refusal is carried to the driver, which raises the first."""

    place: Place
    ratings: Ratings
    bad_rows: int = 0
    refusal: InputError | None = None


def read_piece(place: Place, table: Table, options: dict[str, Any]) -> Piece:
    try:
        ratings = read_ratings(table, **options)
    except InputError as error:
        # With bad rows skipped, a row is refused only if no other row of the piece is any good.
        skipped = options["skip_bad_rows"] and isinstance(error, BadRowError)
        rows = table.cells.select(pl.len()).collect().item() if skipped else 0
        return Piece(place, Ratings.empty(FIVE_STARS), rows, error)
    return Piece(place, ratings, ratings.reading.left_out["bad"] if ratings.reading else 0)


def by_shard(piece: Piece, shards: int) -> Iterator[tuple[int, tuple[Place, Ratings]]]:
    ratings = piece.ratings
    for shard, rows in rows_by_shard(shards_of(ratings.user_ids, shards)[ratings.users]):
        yield shard, (piece.place, _some(ratings, rows))


def in_sample(piece: Piece, lots: int) -> tuple[int, tuple[Place, Ratings]]:
    """The rows of the users in the first `lots`, addressed to a single task."""
    ratings = piece.ratings
    return 0, (piece.place, _some(ratings, (lots_of(ratings.user_ids) < lots)[ratings.users]))


def merged(parts: Sequence[Ratings], scale: Scale) -> Ratings:
    """The parts as one table in time order. A repeat in a later part wins, as in a file."""
    if not (parts := [part for part in parts if len(part)]):
        return Ratings.empty(scale)
    cells = {
        "user": _ids([(part.user_ids, part.users) for part in parts]),
        "item": _ids([(part.item_ids, part.items) for part in parts]),
        "rating": Cells(pl.concat(pl.Series(part.values) for part in parts)),
        "time": Cells(pl.concat(pl.Series(part.times) for part in parts)),
    }
    return arrange(cells, scale)


def _some(ratings: Ratings, rows: NDArray[Any]) -> Ratings:
    """Some rows with only the ids that they use, or every shard would be sent every id."""
    some = ratings.take(rows)
    users, user_ids = _used(some.users, some.user_ids)
    items, item_ids = _used(some.items, some.item_ids)
    return replace(some, users=users, items=items, user_ids=user_ids, item_ids=item_ids)


def _used(codes: NDArray[np.int32], names: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    used = np.bincount(codes, minlength=len(names)) > 0
    return (np.cumsum(used, dtype=np.int32) - 1)[codes], names.filter(used)


def _ids(parts: list[tuple[pl.Series, NDArray[np.int32]]]) -> Cells:
    starts = np.cumsum([0, *(len(names) for names, _ in parts[:-1])]).tolist()
    codes = (pl.Series(own + start) for (_, own), start in zip(parts, starts, strict=True))
    return Cells(pl.concat(names for names, _ in parts), pl.concat(codes))
