"""What a log, a backup or a file of ratings holds, as tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from palate.data import Catalog, Ratings, Scale, catalog
from palate.data.scale import FIVE_STARS
from palate.store.log import Kind, Log, Row
from palate.store.tombstones import Deletion, Tombstones

RATINGS = pl.Schema(
    {"user": pl.String(), "item": pl.String(), "rating": pl.Float64(), "time": pl.Float64()}
)
VIEWS = pl.Schema({"user": pl.String(), "item": pl.String(), "time": pl.Float64()})
SCHEMAS = {"ratings": RATINGS, "seen": VIEWS, "items": catalog.SCHEMA}
TABLE_OF = {
    Kind.RATE: "ratings",
    Kind.LOAD: "ratings",
    Kind.SEE: "seen",
    Kind.DESCRIBE: "items",
    Kind.STOCK: "items",
}


@dataclass(frozen=True, eq=False)
class Contents:
    """Each table is in order of arrival, and may have rows that later ones replace."""

    scale: Scale | None = None
    ratings: pl.DataFrame = field(default_factory=RATINGS.to_frame)
    seen: pl.DataFrame = field(default_factory=VIEWS.to_frame)
    items: pl.DataFrame = field(default_factory=catalog.SCHEMA.to_frame)
    deletions: Sequence[Deletion] = ()

    @classmethod
    def of(cls, ratings: Ratings, items: Catalog | None = None) -> Self:
        exact_times = pl.Series("time", ratings.times, nan_to_null=True)
        table = ratings.to_frame().with_columns(exact_times)
        return cls(ratings.scale, table, items=(items or Catalog()).frame)

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in SCHEMAS}

    @property
    def catalog(self) -> Catalog:
        return Catalog().updated(Catalog(self.items))

    def in_time_order(self) -> pl.DataFrame:
        """The ratings, with untimed ones first. The last of a pair's is the one that counts."""
        return self.ratings.sort("time", maintain_order=True)

    def as_ratings(self) -> Ratings:
        """Unlike `read_ratings`, this lets timed ratings follow untimed ones."""
        table = self.in_time_order()
        (users, user_ids), (items, item_ids) = _coded(table["user"]), _coded(table["item"])
        values, times = (table[name].to_numpy(writable=True) for name in ("rating", "time"))
        return Ratings(users, items, values, times, user_ids, item_ids, self.scale or FIVE_STARS)


def read_contents(log: Log, until: int) -> Contents:
    """All that the log holds up to a position, less what was deleted."""
    tombstones = Tombstones.read(log, until)
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for entry in log.entries(0, until, TABLE_OF):
        name = TABLE_OF[entry.kind]
        parts[name].append(as_table(name, tombstones.scrubbed(entry)))
    tables = {name: pl.concat(frames, rechunk=True) for name, frames in parts.items()}
    return Contents(read_scale(log, until), deletions=list(tombstones), **tables)


def read_scale(log: Log, until: int) -> Scale | None:
    scales = [Scale(*entry.rows[0]) for entry in log.entries(0, until, [Kind.SCALE])]
    return scales[-1] if scales else None


def as_table(name: str, rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, SCHEMAS[name], orient="row")


def _coded(ids: pl.Series) -> tuple[np.typing.NDArray[np.int32], pl.Series]:
    names = ids.unique().sort()
    return ids.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32), names
