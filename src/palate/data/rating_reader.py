"""Reads ratings from any source."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate import progress
from palate.data.columns import Choice, Columns
from palate.data.layout import lay_out
from palate.data.ordering import superseded, time_order
from palate.data.ratings import Ratings
from palate.data.reading import Reading
from palate.data.rows import INCOMPLETE, Cells, Rows
from palate.data.scale import FIVE_STARS, Scale
from palate.data.strays import usual_bounds
from palate.data.tables.opening import open_table
from palate.data.tables.table import Table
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
        # No name holds the table, so a file's bytes are freed before the columns are sorted.
        rated, ratings = _check(
            open_table(source, "ratings", given.values(), sep=sep, encoding=encoding),
            given,
            stated,
            date_format,
            skip_bad_rows,
        )
        return _in_order(_filled(ratings, rated)) if rated else ratings


def _check(
    table: Table,
    given: dict[str, Choice],
    scale: Scale | None,
    date_format: str | None,
    skip_bad_rows: bool,
) -> tuple[dict[str, Cells], Ratings]:
    """The good rows' cells, and ratings that have everything but those."""
    no_ratings = InputError(f"{table.name} has no ratings. Give it a row for each rating.")
    if table.sample.is_empty():
        if table.from_file:
            raise no_ratings
        return {}, Ratings.empty(scale or FIVE_STARS)
    columns = Columns(table, given)
    lay_out(columns, rated=True)
    rows = Rows(columns, skip=skip_bad_rows, coded=("user", "item", "rating"))
    users, items = rows.ids("user"), rows.ids("item")
    values, missing = rows.numbers("rating", "rating")
    unrated = rows.faults.drop(missing)
    times = rows.times(date_format)
    if times:
        remedy = "Fix it, ignore all times with --time-col none"
        rows.faults.flag(times.seconds.is_null(), f"{INCOMPLETE}: it has no time", None, remedy)
    values = rows.cells["rating"].by_row(values)
    _flag_off_scale(rows, values, scale)

    notes = columns.notes() + rows.faults.settle()
    if unrated:
        notes.append(f"Left out {counted(unrated, 'row')} with no rating.")
    kept = rows.faults.kept
    if table.from_file and not kept.any():
        raise no_ratings
    rated = {"user": users, "item": items, "rating": Cells(values)}
    rated |= {"time": Cells(times.seconds)} if times else {}
    rated = {role: cells.filter(kept) for role, cells in rated.items()}
    reading = Reading(
        source=table.name,
        form=table.form,
        encoding=table.encoding,
        separator=table.separator,
        columns={role: table.title(column) for role, column in columns.roles.items()},
        times=times.spelling if times else None,
        scale_stated=scale is not None,
        left_out={"bad": rows.faults.bad_rows, "unrated": unrated, "repeated": 0},
    )
    empty = Ratings.empty(scale or FIVE_STARS)
    return rated if kept.any() else {}, replace(empty, notes=tuple(notes), reading=reading)


def _flag_off_scale(rows: Rows, values: pl.Series, scale: Scale | None) -> None:
    column = rows.roles["rating"]
    rows.faults.flag(values.abs() > LARGEST_RATING, "the rating {} is too large", column)
    good = values.filter(rows.faults.kept).to_numpy()
    if not len(good):
        return
    low, high = scale or usual_bounds(good)
    least, most = good.min(), good.max()
    if low <= least and most <= high:
        return
    if scale:
        problem = f"is outside the scale {scale}"
    else:
        usual = good[(low <= good) & (good <= high)]
        problem = f"is far from the others, which run from {usual.min():g} to {usual.max():g}"
        low, high = usual.min(), usual.max()
    remedy = f"Fix it, widen the scale with --scale {min(low, least):g} {max(high, most):g}"
    rows.faults.flag(~values.is_between(low, high), f"the rating {{}} {problem}", column, remedy)


def _filled(ratings: Ratings, rated: dict[str, Cells]) -> Ratings:
    """Move the cells into arrays, freeing each as it goes."""
    users, user_ids = _numbered(rated.pop("user"))
    items, item_ids = _numbered(rated.pop("item"))
    values = rated.pop("rating").values.to_numpy(writable=True)
    times = (
        rated.pop("time").values.to_numpy(writable=True) if rated else np.full(len(values), np.nan)
    )
    return replace(
        ratings,
        users=users,
        items=items,
        values=values,
        times=times,
        user_ids=user_ids,
        item_ids=item_ids,
    )


def _numbered(cells: Cells) -> tuple[NDArray[np.int32], pl.Series]:
    """Each row's position among the ids in use. Those are sorted, whichever thread met them."""
    assert cells.codes is not None
    codes = cells.codes.to_numpy()
    used = np.zeros(len(cells.values), np.bool_)
    used[codes] = True
    ids = cells.values.filter(used)
    positions = np.zeros(len(used), np.int32)
    positions[used] = ids.rank("dense").to_numpy() - 1
    return positions.take(codes), ids.unique().sort().alias("")


def _in_order(ratings: Ratings) -> Ratings:
    assert ratings.reading
    if ratings.timed:
        if (order := time_order(ratings.times)) is not None:
            for column in (ratings.users, ratings.items, ratings.values, ratings.times):
                column[:] = column.take(order)
        del order
        if len(repeats := superseded(ratings.users, ratings.items, ratings.times)):
            kept = np.ones(len(ratings), np.bool_)
            kept[repeats] = False
            note = (
                f"Left out {counted(len(repeats), 'row')} with the same user, item and time as a "
                "later row."
            )
            left_out = {**ratings.reading.left_out, "repeated": len(repeats)}
            ratings = replace(
                ratings.take(kept),
                notes=(*ratings.notes, note),
                reading=replace(ratings.reading, left_out=left_out),
            )
    assert ratings.reading
    if ratings.reading.scale_stated:
        return ratings
    return replace(ratings, scale=Scale.spanning(ratings.values.min(), ratings.values.max()))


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
