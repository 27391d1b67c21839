"""Lays out a table of users and items: its ids, its rating if it needs one, and its time."""

from palate.data.columns import Columns
from palate.data.names import plain, ranks
from palate.data.tables.table import Table

ROW_NUMBERS = ("", "unnamed", "index", "row")
STARS, PERCENT = 10, 100
"""The size of an obvious rating, and of a possible one."""
PERSONAL_HINT = " If these are one person's ratings, give them to palate recommend as --history."


def lay_out(columns: Columns, *, rated: bool) -> None:
    """Give out the roles user, item, time and, if `rated`, rating."""
    needed = ("user", "item", "rating") if rated else ("user", "item")
    named = len(columns.roles)
    columns.by_name("user")
    columns.by_name("item", "imdb", "title")
    if rated:
        columns.by_name("rating")
    understood = len(columns.roles) > named or not any(map(columns.lacks, needed))
    if columns.table.header and understood:
        columns.find_time()
        _ids_by_elimination(columns)
    else:
        _by_position(columns, rated=rated)
    personal = rated and columns.table.header and columns.roles.keys() >= {"item", "rating"}
    for role in needed:
        columns.require(role, otherwise=PERSONAL_HINT if personal else "")


def _ids_by_elimination(columns: Columns) -> None:
    """Take unknown names for the missing ids, if no other column could be meant."""
    header = columns.table.header or []
    missing = [role for role in ("user", "item") if columns.lacks(role)]
    unknown = (
        [n for n in _candidates(columns) if not ranks(header[n]).keys() - {"title"}]
        if missing
        else []
    )
    if len(unknown) == len(missing):
        for role, column in zip(missing, unknown, strict=True):
            columns.assume(role, column)


def _by_position(columns: Columns, *, rated: bool) -> None:
    """The usual order is user, item, rating, time. In a file, dates may stand anywhere."""
    table = columns.table
    columns.by_name("time")
    for role in filter(columns.lacks, ("user", "item")):
        undated = [
            n for n in _candidates(columns) if not (table.from_file and columns.looks(n).date)
        ]
        if undated:
            columns.assume(role, undated[0])
    timely = [n for n in _candidates(columns) if columns.looks(n).could_be_time("")]
    if columns.lacks("time") and timely:
        columns.assume("time", timely[0])
    if rated and columns.lacks("rating"):
        _find_rating(columns)
    if columns.lacks("time") and (rest := _candidates(columns)):
        last = columns.looks(rest[-1])
        counts = (last.size > STARS or last.rising) if rated else last.size > PERCENT
        if _are_tuples(table) or (len(rest) == 1 and last.numeric and counts):
            columns.assume("time", rest[-1])
    if "time" in columns.roles:
        columns.find_time()


def _are_tuples(table: Table) -> bool:
    """Whether the rows were built in code, and so are in the documented order."""
    return not (table.from_file or table.header)


def _find_rating(columns: Columns) -> None:
    rest = _candidates(columns)
    if not rest:
        return
    if _are_tuples(columns.table):
        columns.assume("rating", rest[0])
        return
    numeric = [n for n in rest if columns.looks(n).numeric]
    if not numeric:
        return
    first, looks = numeric[0], columns.looks(numeric[0])
    bound = STARS if looks.size <= STARS else PERCENT
    rivals = [
        n for n in numeric[1:] if columns.looks(n).size <= bound and not columns.looks(n).rising
    ]
    for role in ("user", "item"):
        if role in columns.assumed:
            other = columns.looks(columns.roles[role])
            if other.size <= STARS and (other.fractional or looks.size > STARS):
                rivals.append(columns.roles[role])
    if rivals or (looks.size > PERCENT and len(numeric) > 1):
        raise columns.in_doubt("rating", sorted([first, *(rivals or numeric[1:])]))
    if looks.size <= PERCENT and first == rest[0]:
        columns.assume("rating", first)


def _candidates(columns: Columns) -> list[int]:
    """The free columns, less those that are empty and a spreadsheet's row numbers."""
    table = columns.table
    if table.header:
        named = [n for n in columns.free() if plain(table.header[n]) not in ROW_NUMBERS]
        return [n for n in named if not columns.looks(n).empty]
    return [n for n in columns.free() if not (table.from_file and columns.looks(n).empty)]
