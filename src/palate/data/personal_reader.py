"""Reads one person's own ratings: an IMDb or Letterboxd export, or a list of titles or ids."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.data.catalog import Catalog
from palate.data.personal.entries import read_entries
from palate.data.personal.matching import match
from palate.data.scale import Scale
from palate.data.strays import usual_bounds
from palate.data.tables.locating import beside
from palate.data.titles import Titles
from palate.data.wording import counted, listed, quoted
from palate.errors import InputError

USUAL_SCALES = (Scale(1, 5), Scale(0.5, 5), Scale(0, 5), Scale(1, 10), Scale(0, 10), Scale(0, 100))


@dataclass(frozen=True, eq=False)
class Personal:
    """One person's ratings of a catalogue's items, oldest first, with each item once.

    `ratings` are on the scale that was asked for. `times` are Unix seconds, or all NaN. `seen` has
    every item that the export may mean, rated or not. `unmatched` has the titles that name no
    single item, and `notes` say so in words.
    """

    items: list[str]
    ratings: NDArray[np.float64]
    times: NDArray[np.float64]
    seen: list[str]
    unmatched: list[str]
    notes: tuple[str, ...]


def read_history(
    source: object,
    catalog: Catalog | None,
    scale: tuple[float, float],
    *,
    item_ids: Container[str] = (),
    titles: Titles | None = None,
    rated_on: tuple[float, float] | None = None,
    encoding: str | None = None,
) -> Personal:
    """Match a person's export to a catalogue: by id, by IMDb number, or by title and year.

    `source` is as for `read_ratings`. `item_ids` are known items that the catalogue may lack.
    `titles` saves building the catalogue's index again. `rated_on` is the export's own scale.
    """
    catalog = catalog or Catalog()
    titles = titles or Titles(catalog)
    entries, exported_on = read_entries(source, titles, encoding)
    if watched := beside(source, "watched"):
        with suppress(InputError):  # Someone who has marked nothing as watched has an empty one.
            unrated = read_entries(watched, titles, encoding)[0].drop("rating")
            entries = pl.concat([entries, unrated], how="diagonal")
    entries, seen = match(entries, catalog, item_ids, titles)
    target = Scale.stated(scale)
    own = Scale.stated(rated_on) if rated_on else exported_on or _fitting(entries["rating"], target)
    if len(off := entries.filter(~pl.col("rating").is_between(*own))):
        rating, label = off["rating"][0], quoted(off["label"][0])
        raise InputError(f"The rating {rating:g} of {label} is outside the scale {own}. Fix it.")

    rated = entries.drop_nulls(["item", "rating"])
    if rated["time"].has_nulls():
        rated = rated.with_columns(time=pl.lit(None, pl.Float64))
    rated = rated.sort("time", maintain_order=True).unique("item", keep="last", maintain_order=True)
    unmatched = entries.filter(pl.col("item").is_null())["label"].unique(maintain_order=True)
    ratings, notes = rated["rating"].to_numpy(), []
    if len(unmatched):
        count = counted(len(unmatched), "title")
        notes.append(
            f"Found no item, or several, for {count}: {listed(unmatched)}. A year may help."
        )
    if len(guessed := entries.filter("guessed")["label"]):
        notes.append(f"Took {listed(guessed)} as ids, since no title matches.")
    if own != target:
        ratings = np.interp(ratings, own, target).round(9).clip(*target)
        notes.append(f"Mapped the ratings from {own} to the model's {target}.")
    return Personal(
        items=rated["item"].to_list(),
        ratings=ratings,
        times=rated["time"].to_numpy(),
        seen=seen.to_list(),
        unmatched=unmatched.to_list(),
        notes=tuple(notes),
    )


def _fitting(ratings: pl.Series, target: Scale) -> Scale:
    """The first scale that holds every rating but the strays: the model's, or else a usual one."""
    usual = ratings.filter(ratings.is_between(*usual_bounds(ratings.drop_nulls().to_numpy())))
    fitting = (scale for scale in (target, *USUAL_SCALES) if usual.is_between(*scale).all())
    return next(fitting, target)
