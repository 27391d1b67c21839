"""Reads ratings from any source."""

from dataclasses import replace
from operator import itemgetter

import polars as pl

from palate import progress
from palate.data.arranging import arrange
from palate.data.cells import Cells
from palate.data.columns import Choice, Columns
from palate.data.layout import lay_out
from palate.data.ratings import Ratings
from palate.data.reading import Reading
from palate.data.rows import INCOMPLETE, Rows
from palate.data.scale import FIVE_STARS, Scale
from palate.data.strays import NEVER_STRAY, usual_bounds
from palate.data.tables.opening import open_table
from palate.data.values.numbers import extremes
from palate.data.wording import counted
from palate.errors import InputError

LARGEST_RATING = 1e12
"""Far past any scale, and small enough that sums of squares stay finite."""


def read_ratings(
    source: object,
    *,
    scale: tuple[float, float] | None = None,
    user_col: Choice = None,
    item_col: Choice = None,
    rating_col: Choice = None,
    time_col: Choice = None,
    sep: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
) -> Ratings:
    """Read ratings, check them, and put them in time order.

    `source` is a file, a folder or zip that holds one, a MovieLens name such as "ml-100k", "-"
    for standard input, a pandas, Polars or Arrow frame, or rows of tuples or dicts.

    Every option overrides something that is otherwise worked out. A column is given by its name
    or its position from 1, and `time_col="none"` ignores times. `date_format` is "dmy", "mdy",
    "ymd" or a strftime pattern. A bad row raises `InputError`, unless `skip_bad_rows` is set.

    >>> read_ratings([("ann", 318, 5), ("bob", 318, 3)])
    <2 ratings from 3 to 5>
    """
    stated = None if scale is None else Scale.stated(scale)
    if isinstance(source, Ratings):
        return _on_scale(source, stated)
    given = {"user": user_col, "item": item_col, "rating": rating_col, "time": time_col}
    with progress.task("Reading ratings"):
        table = open_table(source, "ratings", given.values(), sep=sep, encoding=encoding)
        if table.is_empty("rating"):
            return Ratings.empty(stated or FIVE_STARS)
        cells, notes, reading = _check(Columns(table, given), stated, date_format, skip_bad_rows)
        del table  # It holds the whole file, and sorting needs the room.
        good = len(cells["rating"].values)
        ratings = arrange(cells, stated) if good else Ratings.empty(stated or FIVE_STARS)
    if repeats := good - len(ratings):
        rows = counted(repeats, "row")
        notes.append(f"Left out {rows} with the same user, item and time as a later row.")
    reading = replace(reading, left_out={**reading.left_out, "repeated": repeats})
    return replace(ratings, notes=tuple(notes), reading=reading)


def _check(
    columns: Columns, scale: Scale | None, date_format: str | None, skip_bad_rows: bool
) -> tuple[dict[str, Cells], list[str], Reading]:
    """The good rows' cells for each role, notes on the other rows, and how all were read."""
    lay_out(columns, rated=True)
    rows = Rows(columns, skip=skip_bad_rows, compact=("user", "item"))
    cells = {role: rows.ids(role) for role in ("user", "item")}
    values, missing = rows.numbers("rating", "rating")
    cells["rating"], unrated = Cells(values), rows.faults.drop(missing)
    if times := rows.times(date_format):
        cells["time"] = Cells(times.seconds)
        remedy = "Fix it, ignore all times with --time-col none"
        rows.faults.flag(times.seconds.is_null(), f"{INCOMPLETE}: it has no time", None, remedy)
    _flag_off_scale(rows, values, scale)

    table, kept = columns.table, rows.faults.kept
    notes = columns.notes() + rows.faults.settle()
    if table.from_file and not kept.any():
        raise table.lacking("rating")
    if unrated:
        notes.append(f"Left out {counted(unrated, 'row')} with no rating.")
    reading = Reading(
        source=table.name,
        form=table.form,
        encoding=table.encoding,
        separator=table.separator,
        columns={
            role: table.title(column)
            for role, column in sorted(columns.roles.items(), key=itemgetter(1))
        },
        times=times.spelling if times else None,
        scale_stated=scale is not None,
        left_out={"bad": rows.faults.bad_rows, "unrated": unrated},
    )
    return {role: column.filter(kept) for role, column in cells.items()}, notes, reading


def _flag_off_scale(rows: Rows, values: pl.Series, scale: Scale | None) -> None:
    good = values.filter(rows.faults.kept)
    least, most = extremes(good)
    if good.is_empty() or all(map((scale or NEVER_STRAY).holds, (least, most))):
        return
    if max(-least, most) > LARGEST_RATING:
        rows.flag("rating", values.abs() > LARGEST_RATING, "the rating {} is too large")
        _flag_off_scale(rows, values, scale)
        return
    if scale:
        (low, high), problem = scale, f"is outside the scale {scale}"
    else:
        low, high = extremes(good.filter(good.is_between(*usual_bounds(good.to_numpy()))))
        problem = f"is far from the others, which run from {low:g} to {high:g}"
    remedy = f"Fix it, widen the scale with --scale {min(low, least):g} {max(high, most):g}"
    rows.flag("rating", ~values.is_between(low, high), f"the rating {{}} {problem}", remedy)


def _on_scale(ratings: Ratings, scale: Scale | None) -> Ratings:
    if scale is None or scale == ratings.scale:
        return ratings
    low, high = ratings.values.min(initial=scale.low), ratings.values.max(initial=scale.high)
    if low < scale.low or high > scale.high:
        raise InputError(
            f"The rating {low if low < scale.low else high:g} is outside the scale {scale}. "
            f"Widen the scale with --scale {low:g} {high:g}."
        )
    return replace(ratings, scale=scale)
