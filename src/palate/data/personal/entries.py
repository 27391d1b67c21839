"""Reads the rows of one person's export, or the list that they typed."""

import re
from contextlib import suppress

import polars as pl

from palate.data.columns import Columns
from palate.data.item_reader import dated_titles, imdb_numbers
from palate.data.names import plain
from palate.data.rows import Rows
from palate.data.scale import Scale
from palate.data.tables.delimited import Delimited
from palate.data.tables.opening import open_table
from palate.data.tables.table import Table, cell
from palate.data.titles import Titles
from palate.data.values.times import parse_times
from palate.data.wording import quoted
from palate.errors import InputError

EXPORTS = {
    frozenset({"const", "yourrating"}): Scale(1, 10),
    frozenset({"letterboxduri"}): Scale(0.5, 5),
}
"""The scales of IMDb's and Letterboxd's exports, by the columns that give them away."""

_RATING = r"""["']?(?<rating>-?[0-9]{1,3}(?:[.,][0-9]+)?)(?:\s*(?:stars?|/\s*(?:5|10)))?["']?"""
_DATE = r"(?:[\s,;|]+(?<time>[0-9]{4}-[0-9]{2}-[0-9]{2}[^,;|]*|[0-9]{9,13}))?[\s,;|]*"
_MARKED = rf"^(?<title>.+?)\s*(?:[,;|\t=]|::| [-–—] |: )\s*{_RATING}{_DATE}$"
_SPACED = rf"^(?<title>.+?)\s+{_RATING}{_DATE}$"
_USER = r"(user|customer|member|reviewer)(id|name)?"
_YEARS = (1870, 2100)


def read_entries(
    source: object, titles: Titles, encoding: str | None
) -> tuple[pl.DataFrame, Scale | None]:
    """Each row's `id`, `imdb`, `title`, `label`, `rating` and `time`, and the scale if known."""
    columns = _lay_out(open_table(source, "ratings", encoding=encoding), titles)
    rows = Rows(columns, skip=None)
    nothing = pl.repeat(None, len(rows.faults.kept), dtype=pl.String, eager=True)
    item, title, year, imdb = (
        rows.cells[role].values.cast(pl.String) if role in rows.cells else nothing
        for role in ("item", "title", "year", "imdb")
    )
    ratings = times = nothing.cast(pl.Float64)
    if "rating" in rows.cells:
        ratings, _ = rows.numbers("rating", "rating")
    if "time" in rows.cells:
        with suppress(InputError):  # Times only order the ratings, so unclear dates are no fault.
            times = parse_times(rows.cells["time"].values, None, from_file=True).seconds
    rows.faults.settle()

    name = dated_titles(title.fill_null(item), year)
    entries = pl.DataFrame(
        {
            "id": title if "title" in columns.assumed else item,
            "imdb": imdb_numbers(imdb.fill_null(name.str.extract(r"\btt\d{7,9}\b", 0))),
            "title": name,
            "label": name.fill_null(imdb),
            "rating": ratings,
            "time": times,
        }
    )
    entries = entries.filter(rows.faults.kept).drop_nulls("label")
    if entries.is_empty():
        raise columns.table.lacking("title")
    names = set(map(plain, columns.table.header or []))
    return entries, next((scale for marks, scale in EXPORTS.items() if marks <= names), None)


def _lay_out(table: Table, titles: Titles) -> Columns:
    """Give out the roles item, title, year, imdb, rating and time, as far as there are columns."""
    _refuse_a_crowd(table)
    columns = Columns(table, {})
    for role in ("imdb", "title", "item", "year", "rating"):
        columns.by_name(role)
    if not columns.roles.keys() & {"imdb", "title"}:
        columns.by_name("item", "id")
    if columns.roles:
        columns.find_time()
        if not columns.roles.keys() & {"imdb", "title", "item"}:
            filled = [column for column in columns.free() if not columns.looks(column).empty]
            if filled:
                columns.assume("title", filled[0])
            columns.require("title", by_option=False)
        return columns

    if not table.width:
        raise table.lacking("title")
    return _by_values(
        Columns(_typed_list(table, titles) if isinstance(table, Delimited) else table, {})
    )


def _refuse_a_crowd(table: Table) -> None:
    for column, name in enumerate(table.header or []):
        if re.fullmatch(_USER, plain(name)):
            people = table.select(people=cell(column).drop_nulls().n_unique()).item()
            if people > 1:
                raise InputError(
                    f"{table.name} holds the ratings of {people:,} users, and not one person's. "
                    f"Keep the rows of one {quoted(name)}."
                )


def _by_values(columns: Columns) -> Columns:
    """The title comes first. The other columns may be a year, a rating and a time."""
    for column in columns.free():
        looks = columns.looks(column)
        role = "title" if column == 0 else "rating"
        if column and looks.could_be_time(""):
            role = "time"
        elif column and _YEARS[0] < looks.size < _YEARS[1]:
            role = "year"
        if columns.lacks(role) and (role != "rating" or looks.numeric):
            columns.assume(role, column)
    return columns


def _typed_list(table: Delimited, titles: Titles) -> Table:
    """Lines that are a title, then perhaps a rating and a date. Titles need no quotes.

    Because of `Toy Story 2`, a space sets off the rating only after a year, or if it does on nearly
    every line and most lines are not titles as they stand.
    """
    lines = pl.read_lines(table.data).to_series().str.strip_chars()
    filled = (lines != "").sum()
    marked, spaced = (lines.str.contains(pattern).sum() for pattern in (_MARKED, _SPACED))
    by_spaces = not marked and 10 * spaced > 9 * filled
    if by_spaces and 2 * titles.candidates(lines)["asked"].n_unique() <= filled:
        pattern = _SPACED
    else:
        pattern, lines = _MARKED, lines.str.replace(r"(\(\d{4}\))\s+(\d)", "$1, $2")
    parts = lines.str.extract_groups(pattern).struct.unnest()
    title = pl.col("title").fill_null(lines).str.replace(r'^"(.*)"([\s,;|]+\d{4})?[,;|]*$', "$1$2")
    cells = parts.with_columns(title.str.replace_all('""', '"').str.strip_chars_end(",;|"))
    return Table.of(cells.lazy(), None, name=table.name, form="list")
