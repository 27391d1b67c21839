"""What is known about items apart from their ratings."""

from dataclasses import dataclass, field

import polars as pl

from palate.data.wording import listed
from palate.errors import InputError

SCHEMA = pl.Schema(
    {
        "item": pl.String(),
        "title": pl.String(),
        "genres": pl.List(pl.String),
        "available": pl.Boolean(),
        "imdb": pl.Int64(),
    }
)


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """Items with their titles and genres. `palate.read_items` makes one.

    `frame` has one row for each item, and the columns of `SCHEMA`. A null means "not stated", so
    an update that gives only some columns leaves the others alone. An item's genres are distinct.
    """

    frame: pl.DataFrame = field(default_factory=SCHEMA.to_frame)
    notes: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # The source's other columns.

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"<catalogue of {len(self):,} items in {len(self.genres):,} genres>"

    @property
    def genres(self) -> list[str]:
        """Every genre that some item has, in alphabetical order."""
        return sorted(self.frame["genres"].explode().drop_nulls().unique())

    def as_changes(self) -> "Catalog":
        """This catalogue, unless all that it was meant to change went unread."""
        if self.unread and not any(column.count() for column in self.frame.drop("item")):
            raise InputError(
                f"No item would change: {listed(self.unread)} names nothing that Palate keeps. "
                'Call a column "title", "genres" or "available".'
            )
        return self

    def updated(self, changes: "Catalog") -> "Catalog":
        """This catalogue with new items added at the end, and stated values replaced."""
        both = pl.concat([self.frame, changes.frame])
        return Catalog(both.group_by("item", maintain_order=True).last(ignore_nulls=True))
