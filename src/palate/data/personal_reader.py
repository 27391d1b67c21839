"""Reads one person's own ratings: an IMDb or Letterboxd export, or a list of titles or ids."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.data.catalog import Catalog
from palate.data.item_reader import dated_titles, imdb_numbers
from palate.data.personal_layout import exported_scale, lay_out_personal
from palate.data.rows import Rows
from palate.data.scale import Scale
from palate.data.strays import usual_bounds
from palate.data.tables.locating import beside
from palate.data.tables.opening import open_table
from palate.data.titles import Titles
from palate.data.values.times import parse_times
from palate.data.wording import counted, listed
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
    item_ids: Iterable[str] = (),
    titles: Titles | None = None,
    rated_on: tuple[float, float] | None = None,
    encoding: str | None = None,
) -> Personal:
    """Match a person's export to a catalogue: by id, by IMDb number, or by title and year.

    `source` is as for `read_ratings`. `item_ids` are known items that the catalogue may lack.
    `titles` saves building the catalogue's index again. `rated_on` is the export's own scale.
    """
    catalog = catalog or Catalog()
    entries, own_scale = _entries(source, encoding)
    if watched := beside(source, "watched"):
        with suppress(InputError):  # Someone who has marked nothing as watched has an empty one.
            entries = pl.concat(
                [entries, _entries(watched, encoding)[0].drop("rating")], how="diagonal"
            )
    entries = entries.with_row_index("asked")
    known = pl.concat([catalog.frame["item"], pl.Series(list(item_ids), dtype=pl.String)])
    certain, possible = _match(entries, catalog, known, titles)

    rated = entries.join(certain, on="asked", maintain_order="left").drop_nulls("rating")
    if rated["time"].has_nulls():
        rated = rated.with_columns(time=pl.lit(None, pl.Float64))
    rated = rated.sort("time", maintain_order=True).unique("item", keep="last", maintain_order=True)
    unmatched = entries.join(certain, on="asked", how="anti", maintain_order="left")["label"]
    unmatched = unmatched.unique(maintain_order=True)
    notes = []
    if len(unmatched):
        notes.append(
            f"Found no single item in the catalogue for {counted(len(unmatched), 'title')}: {listed(unmatched)}."
        )

    target = Scale.stated(scale)
    own = Scale.stated(rated_on) if rated_on else own_scale or _fitting(entries["rating"], target)
    _check_on_scale(entries, own)
    if own != target:
        notes.append(f"Mapped the ratings from {own} to the model's {target}.")
    ratings = rated["rating"].to_numpy()
    return Personal(
        items=rated["item"].to_list(),
        ratings=ratings if own == target else np.interp(ratings, own, target).round(9),
        times=rated["time"].to_numpy(),
        seen=pl.concat([certain["item"], possible]).unique(maintain_order=True).to_list(),
        unmatched=unmatched.to_list(),
        notes=tuple(notes),
    )


def _entries(source: object, encoding: str | None) -> tuple[pl.DataFrame, Scale | None]:
    """What each row says, and the scale of a known kind of export."""
    columns = lay_out_personal(open_table(source, "ratings", encoding=encoding))
    rows = Rows(columns, skip=None)
    nothing = pl.repeat(None, len(rows.faults.kept), dtype=pl.String, eager=True)
    text = {
        role: rows.cells[role].values.cast(pl.String) if role in rows.cells else nothing
        for role in ("item", "title", "year", "imdb")
    }
    named = text["title"].fill_null(text["item"])
    title = dated_titles(named, text["year"])
    times = nothing.cast(pl.Float64)
    if "time" in rows.cells:
        with suppress(InputError):  # Times only order the ratings, so unclear dates are no fault.
            times = parse_times(rows.cells["time"].values, None, from_file=True).seconds
    entries = pl.DataFrame(
        {
            "id": text["item"].fill_null(
                named if "title" not in rows.cells or columns.assumed else nothing
            ),
            "imdb": imdb_numbers(text["imdb"].fill_null(named.str.extract(r"\btt\d{7,9}\b", 0))),
            "title": title,
            "label": title.fill_null(text["imdb"]),
            "rating": rows.numbers("rating", "rating")[0]
            if "rating" in rows.cells
            else nothing.cast(pl.Float64),
            "time": times,
        }
    )
    rows.faults.settle()
    entries = entries.filter(rows.faults.kept).drop_nulls("label")
    if entries.is_empty():
        raise InputError(f"{columns.table.name} lists nothing. Give a title or an id on each row.")
    return entries, exported_scale(columns.table)


def _match(
    entries: pl.DataFrame, catalog: Catalog, known: pl.Series, titles: Titles | None
) -> tuple[pl.DataFrame, pl.Series]:
    """The `item` that each row certainly means, by `asked`, and the items that some row may mean."""
    by_id = entries.filter(pl.col("id").is_in(known.implode())).select("asked", item="id")
    numbered = catalog.frame.select("item", "imdb").drop_nulls()
    by_number = entries.join(numbered, on="imdb", maintain_order="left_right")
    certain = pl.concat([by_id, by_number.select("asked", "item")]).unique(
        "asked", keep="first", maintain_order=True
    )
    rest = entries.join(certain, on="asked", how="anti")
    if rest.is_empty():
        return certain, by_number["item"]
    found = (titles or Titles(catalog)).candidates(rest["title"])
    found = found.with_columns(rest[found["asked"], ["asked", "imdb"]]).sort("asked", "item")
    # Two different IMDb numbers are two works, such as a film and a series of the same name.
    contradicted = pl.col("imdb").is_not_null() & pl.col("item").is_in(numbered["item"].implode())
    single = found.filter(pl.col("asked").is_unique(), ~contradicted).select("asked", "item")
    return pl.concat([certain, single]), pl.concat([by_number["item"], found["item"]])


def _fitting(ratings: pl.Series, target: Scale) -> Scale:
    """The first scale that holds every rating but the strays: the model's, or else a usual one."""
    values = ratings.drop_nulls().to_numpy()
    usual = ratings.filter(ratings.is_between(*usual_bounds(values)))
    if ratings.is_between(*target).all():
        return target
    return next(
        (scale for scale in (target, *USUAL_SCALES) if usual.is_between(*scale).all()), target
    )


def _check_on_scale(entries: pl.DataFrame, scale: Scale) -> None:
    for label, rating in (
        entries.filter(~pl.col("rating").is_between(*scale))["label", "rating"].head(1).rows()
    ):
        raise InputError(
            f"The rating {rating:g} of {listed([label])} is outside the scale {scale}. Fix it."
        )
