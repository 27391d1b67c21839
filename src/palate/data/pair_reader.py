"""Reads rows of users and items that keep their order: pairs, and other systems' predictions."""

import polars as pl

from palate.data.columns import Choice, Columns
from palate.data.layout import lay_out
from palate.data.names import ranks
from palate.data.rows import INCOMPLETE, Rows
from palate.data.tables.opening import open_table
from palate.errors import InputError

PAIRS = pl.Schema({"user": pl.String(), "item": pl.String(), "time": pl.Float64()})


def read_pairs(
    source: object,
    *,
    user_col: Choice = None,
    item_col: Choice = None,
    time_col: Choice = None,
    sep: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """The columns `user`, `item` and `time` (Unix seconds, or null), row for row.

    The source and the options are those of `read_ratings`.

    >>> read_pairs([("ann", 318), ("ann", 318.0)]).rows()
    [('ann', '318', None), ('ann', '318', None)]
    """
    given = {"user": user_col, "item": item_col, "time": time_col}
    table = open_table(source, "ratings", given.values(), sep=sep, encoding=encoding)
    if table.sample.is_empty():
        return PAIRS.to_frame()
    columns = Columns(table, given)
    lay_out(columns, rated=False)
    rows = Rows(columns, skip=None)
    return _settled(rows, _pairs(rows, date_format))


def read_predictions(source: object, *, date_format: str | None = None) -> pl.DataFrame:
    """The columns `model` (or null), `user`, `item`, `time` (or null) and `predicted`."""
    table = open_table(source, "ratings")
    if table.sample.is_empty():
        raise table.lacking("prediction")
    columns = Columns(table, {})
    columns.by_name("model")
    columns.by_name("predicted", "rating")
    lay_out(columns, rated=columns.lacks("predicted") and not table.header)
    if "rating" in columns.roles:
        columns.roles["predicted"] = columns.roles.pop("rating")
    columns.require("predicted", by_option=False)
    _refuse_true_ratings(columns)

    rows = Rows(columns, skip=None)
    pairs = _pairs(rows, date_format)
    predicted, missing = rows.numbers("predicted", "prediction")
    rows.faults.flag(missing, f"{INCOMPLETE}: it has no prediction")
    model = rows.ids("model").values if "model" in rows.roles else pl.lit(None, pl.String)
    return _settled(rows, pairs.select(model=model, **pairs.to_dict(), predicted=predicted))


def _refuse_true_ratings(columns: Columns) -> None:
    """Beside a column of figures with an unknown name, one called `rating` is the truth."""
    header, table = columns.table.header, columns.table
    if header and "predicted" not in ranks(header[columns.roles["predicted"]]):
        for column in columns.free():
            if columns.looks(column).fractional:
                raise InputError(
                    f"{table.name}: the prediction could be {table.label(column)} or "
                    f'{table.label(columns.roles["predicted"])}. Call the right one "predicted".'
                )


def _pairs(rows: Rows, date_format: str | None) -> pl.DataFrame:
    pairs = pl.DataFrame({role: rows.ids(role).values for role in ("user", "item")})
    times = rows.times(date_format)
    return pairs.with_columns(time=times.seconds if times else pl.lit(None, pl.Float64))


def _settled(rows: Rows, frame: pl.DataFrame) -> pl.DataFrame:
    """The frame less a file's empty lines, unless a row is bad."""
    rows.faults.settle()
    return frame if rows.faults.kept.all() else frame.filter(rows.faults.kept)
