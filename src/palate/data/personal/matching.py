"""Finds the item that each row of a person's export means."""

from collections.abc import Container

import polars as pl

from palate.data.catalog import Catalog
from palate.data.titles import Titles


def match(
    entries: pl.DataFrame, catalog: Catalog, item_ids: Container[str], titles: Titles
) -> tuple[pl.DataFrame, pl.Series]:
    """The entries with their `item`, null unless just one fits, and all items that any may mean.

    In a list of titles, `300` is a title before it is an id, and as an id it is marked `guessed`.
    """
    asked, described = entries["id"].drop_nulls(), catalog.frame["item"]
    rated = pl.Series([name for name in asked if name in item_ids], dtype=pl.String)
    known = pl.concat([described.filter(described.is_in(asked.implode())), rated])
    numbered = catalog.frame.select("item", "imdb").drop_nulls()
    first = numbered.unique("imdb", keep="first", maintain_order=True)
    entries = entries.with_columns(
        by_id=pl.when(pl.col("id").is_in(known.implode())).then("id"),
        by_number=pl.col("imdb").replace_strict(first["imdb"], first["item"], default=None),
    )
    like_ids = entries["by_id"].is_not_null() | entries["id"].str.contains(r"^\d+$")
    ids_first = 2 * like_ids.sum() > entries["id"].count()
    if ids_first and not like_ids.all():  # `300`, `2012` and `The Matrix` are all titles.
        ids_first = titles.candidates(entries["title"])["asked"].n_unique() < len(entries)
    item = pl.coalesce("by_id", "by_number") if ids_first else pl.col("by_number")
    entries = entries.with_columns(item=item.cast(pl.String))

    found = pl.DataFrame(schema={"asked": pl.UInt32, "item": pl.String})
    if entries["item"].has_nulls():
        open_titles = entries["title"].set(entries["item"].is_not_null(), None)
        found = titles.candidates(open_titles)
    single = found.filter(pl.col("asked").is_unique())
    by_title = pl.int_range(pl.len()).replace_strict(single["asked"], single["item"], default=None)
    by_title = by_title.cast(pl.String)
    # Two different IMDb numbers are two works, such as a film and a series of the same name.
    other_work = pl.col("imdb").is_not_null() & by_title.is_in(numbered["item"].implode())
    entries = entries.with_columns(pl.col("item").fill_null(pl.when(~other_work).then(by_title)))
    entries = entries.with_columns(
        pl.col("item").fill_null(pl.col("by_id")),
        guessed=pl.col("item").is_null() & pl.col("by_id").is_not_null(),
    )
    seen = pl.concat([entries["item"].drop_nulls(), found["item"]])
    return entries, seen.unique(maintain_order=True)
