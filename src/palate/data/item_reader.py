"""Reads a catalogue of items from any source."""

from dataclasses import replace

import polars as pl

from palate.data.catalog import SCHEMA, Catalog
from palate.data.columns import Choice, Columns
from palate.data.genres import flagged_genres, split_genres, truth
from palate.data.item_layout import genre_flags, lay_out_items, numbered_genres
from palate.data.ratings import Ratings
from palate.data.rows import Rows
from palate.data.tables.locating import beside
from palate.data.tables.opening import open_table
from palate.data.tables.table import Table, cell
from palate.data.values.ids import UNUSABLE
from palate.data.values.numbers import is_missing
from palate.data.wording import counted, listed

FEW_MATCH = 0.5
"""Below this share of rated items in the catalogue, the two probably use different ids."""


def read_items(
    source: object,
    *,
    item_col: Choice = None,
    title_col: Choice = None,
    genres_col: Choice = None,
    sep: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
) -> Catalog:
    """Read items with their titles and genres, and whether they are available.

    The source and the options are those of `read_ratings`. If an id comes twice, its last row wins.

    >>> read_items([(318, "The Shawshank Redemption (1994)", "Crime|Drama")]).genres
    ['Crime', 'Drama']
    """
    if isinstance(source, Catalog):
        return source
    given = {"item": item_col, "title": title_col, "genres": genres_col}
    table = open_table(source, "items", given.values(), sep=sep, encoding=encoding)
    catalog = _catalog(table, given, skip_bad_rows)
    return _linked(catalog, source)


def find_items(
    source: object, *, encoding: str | None = None, skip_bad_rows: bool = False
) -> Catalog | None:
    """The catalogue that comes with a folder, zip, name or usually named file of ratings."""
    file = beside(source, "items")
    if file is None:
        return None
    return _linked(read_items(file, encoding=encoding, skip_bad_rows=skip_bad_rows), source)


def mismatch_note(ratings: Ratings, catalog: Catalog) -> str | None:
    """A note if few of the rated items are in the catalogue."""
    absent = ratings.item_ids.filter(~ratings.item_ids.is_in(catalog.frame["item"].implode()))
    rated = len(ratings.item_ids)
    if not len(catalog) or rated - len(absent) >= FEW_MATCH * rated:
        return None
    return (
        f"Only {rated - len(absent):,} of {counted(rated, 'rated item')} match an id in the items "
        f"file. The ratings have ids such as {listed(absent.head(3))}, and the items file such as "
        f"{listed(catalog.frame['item'].head(3))}."
    )


def _catalog(table: Table, given: dict[str, Choice], skip_bad_rows: bool) -> Catalog:
    if table.is_empty("item"):
        return Catalog()
    columns = Columns(table, given)
    lay_out_items(columns)
    rows = Rows(columns, skip=skip_bad_rows)
    stated = {"item": rows.ids("item").values, **_details(rows)}
    if flags := genre_flags(columns):
        cells = table.select(**{str(n): cell(n) for n in flags})
        stated["genres"] = flagged_genres({name: cells[str(n)] for n, name in flags.items()})
    elif slots := numbered_genres(columns):
        named = table.select(genres=pl.concat_list(cell(n).cast(pl.String) for n in slots))
        stated["genres"] = split_genres(named["genres"])
    notes = columns.notes(by_option=False) if table.header else []
    notes += rows.faults.settle()

    frame = pl.DataFrame(stated).filter(rows.faults.kept)
    if table.from_file and frame.is_empty():
        raise table.lacking("item")
    distinct = frame.unique("item", keep="last", maintain_order=True)
    if repeats := frame.height - distinct.height:
        notes.append(f"Left out {counted(repeats, 'row')} with the same item as a later row.")
    unread = tuple(table.header[column] for column in columns.free()) if table.header else ()
    return Catalog(distinct.match_to_schema(SCHEMA, missing_columns="insert"), tuple(notes), unread)


def _details(rows: Rows) -> dict[str, pl.Series]:
    """The catalogue's other columns, as far as the rows state them."""
    cells = {role: _stated(column.values) for role, column in rows.cells.items()}
    details = {}
    if "title" in cells:
        titles = cells["title"]
        details["title"] = dated_titles(titles, cells["year"]) if "year" in cells else titles
    if "genres" in cells:
        details["genres"] = split_genres(cells["genres"])
    if "available" in cells:
        details["available"] = truth(cells["available"])
        wrong = details["available"].is_null() & ~is_missing(cells["available"])
        rows.flag("available", wrong, "the availability {} is neither yes nor no")
    if "imdb" in cells:
        details["imdb"] = imdb_numbers(cells["imdb"])
    elif cells["item"].str.contains(r"^tt\d{7,9}$").all():
        details["imdb"] = imdb_numbers(cells["item"])
    return details


def _stated(cells: pl.Series) -> pl.Series:
    """The cells with NaN as null, also where it or a truth value came in a column of text."""
    if cells.dtype == pl.String:
        return cells.replace([f"{UNUSABLE}nan", f"{UNUSABLE}NaN"], None).str.strip_prefix(UNUSABLE)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def imdb_numbers(cells: pl.Series) -> pl.Series:
    """The number in `0133093`, `tt0133093` or a link to it."""
    digits = cells.cast(pl.String).str.extract(r"(?:^|\btt)([0-9]{1,9})(?:\.0)?(?:$|[/?])")
    return digits.cast(pl.Int64)


def dated_titles(titles: pl.Series, years: pl.Series) -> pl.Series:
    """Titles that end in their year, as MovieLens writes them."""
    dated = titles + " (" + years.cast(pl.String).str.extract(r"^([12][0-9]{3})(?:\.0)?$") + ")"
    return titles.zip_with(titles.str.contains(r"\(\d{4}\)$") | dated.is_null(), dated)


def _linked(catalog: Catalog, source: object) -> Catalog:
    """The catalogue with the IMDb numbers from a `links.csv` beside it."""
    file = beside(source, "links")
    table = open_table(file, "links") if file else None
    if table is None or "imdbId" not in (table.header or []):
        return catalog
    links = _catalog(table, {}, skip_bad_rows=True).frame.select("item", "imdb")
    return replace(catalog, frame=catalog.frame.update(links, on="item"))
