"""Lays out a table of items: its id, title and genres."""

import re

import polars as pl

from palate.data.columns import Columns
from palate.data.genres import truth
from palate.data.names import plain

ML_100K_GENRES = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime"),
    *("Documentary", "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery"),
    *("Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
ML_100K_WIDTH = 5 + len(ML_100K_GENRES)
"""`u.item` has no header: an id, a title, two dates and a link come before the flags."""

_PREFIX = r"(?i)^(genres?|category|cat|is)[\s_:.=-]+"
_NOT_GENRES = "adult|video|featured|deleted|new|onsale|sale|visible|published|enabled|stock|price"


def lay_out_items(columns: Columns) -> None:
    """Give out the role item and, where there is a column for them, the catalogue's others."""
    given = len(columns.roles)
    _prefer_plain_id(columns)
    columns.by_name("item", "id", "imdb")
    for role in ("title", "genres", "available", "year", "imdb"):
        columns.by_name(role)
    if len(columns.roles) == given and not (columns.table.header and given):
        _by_position(columns)
    elif columns.lacks("item") and 0 in columns.free():
        columns.assume("item", 0)
    elif columns.lacks("item") and "title" in columns.roles:
        columns.assume("item", columns.roles["title"])
    columns.require("item", by_option=False)


def _by_position(columns: Columns) -> None:
    """The usual order is id, title, genres. A file may have a year or a price in between."""
    table, roles = columns.table, ["item", "title", "genres"]
    if table.width == ML_100K_WIDTH:
        roles.remove("genres")
    elif table.width == 2 and any("|" in str(value) for value in table.sample["1"]):
        roles.remove("title")
    elif table.width == 2 and not truth(table.sample["1"]).has_nulls():
        roles = ["item", "available"]
    for role in filter(columns.lacks, roles):
        free = columns.free()
        if role == "genres" and (table.from_file or table.header):
            free = [n for n in free if not (columns.looks(n).numeric or columns.looks(n).date)]
        if free:
            columns.assume(role, free[0])


def numbered_genres(columns: Columns) -> list[int]:
    """The columns that each name one genre: `genre 1`, `genre 2` and so on."""
    names = map(plain, columns.table.header or [] if columns.lacks("genres") else [])
    return [n for n, name in enumerate(names) if re.fullmatch(r"(genre|category|tag)\d+", name)]


def genre_flags(columns: Columns) -> dict[int, str]:
    """The columns that each flag one genre, with its name."""
    table = columns.table
    if not columns.lacks("genres"):
        return {}
    if table.header is None:
        return dict(enumerate(ML_100K_GENRES, 5)) if table.width == ML_100K_WIDTH else {}
    flags = {}
    for column in columns.free():
        name, cells = re.sub(_PREFIX, "", table.header[column]), table.sample.to_series(column)
        plain_values = cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean)
        if name and plain_values and not re.fullmatch(_NOT_GENRES, plain(name)):
            filled = cells.cast(pl.String).str.strip_chars().replace("", None).count()
            if truth(cells).count() == filled and (filled or len(cells) > 100):
                flags[column] = name
    return flags if len(flags) > 1 else {}


def _prefer_plain_id(columns: Columns) -> None:
    """Beside `id`, a column called `movie` or `product` holds the title."""
    keys = list(map(plain, columns.table.header or []))
    named = any(re.fullmatch("(item|movie|film|product)_?id", key) for key in keys)
    if "id" in keys and not named and columns.lacks("item") and keys.index("id") in columns.free():
        columns.roles["item"] = keys.index("id")
