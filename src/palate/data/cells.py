"""Parses the chosen columns of a table in one pass, each into its most compact form."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from palate.data.tables.table import POLARS_ERRORS, Table, cell
from palate.data.values.ids import SPACES, id_column
from palate.errors import InputError

TEXTS = ("user", "item", "model", "title")
FIGURES = ("rating", "predicted", "time")
LISTS = ("genres",)
PLAIN_FIGURE = r"^-?[0-9]+(?:\.[0-9]+)?$"
PLAIN_INTEGER = "^(?:0|[1-9][0-9]{0,8})$"


class Cells(NamedTuple):
    """A column, trimmed, and null where it is empty.

    With `codes`, `values` has each distinct cell once, so that it is checked once.
    """

    values: pl.Series
    codes: pl.Series | None = None

    def rows(self, marks: pl.Series) -> pl.Series:
        """From a mark for each value, a mark for each row."""
        if self.codes is None:
            return marks
        if not marks.any():
            return pl.Series([False]).new_from_index(0, len(self.codes))
        return marks.gather(self.codes)

    def filter(self, rows: pl.Series) -> "Cells":
        """The marked rows. A value that none of them has becomes null."""
        if rows.all():
            return self
        if self.codes is None:
            return Cells(self.values.filter(rows))
        codes = self.codes.filter(rows)
        used = pl.repeat(False, len(self.values), eager=True).scatter(codes.unique(), True)
        return Cells(self.values.set(~used, None), codes)


def read_cells(
    table: Table, roles: Mapping[str, int], compact: Collection[str]
) -> tuple[dict[str, Cells], pl.Series]:
    """The cells of each role, and the rows that are flawed.

    The ids of a `compact` role repeat a lot. They come as integers if that loses nothing, or else
    as codes.
    """
    selected = {
        role: _general(table, role, column, role in compact) for role, column in roles.items()
    }
    selected["flawed"] = table.flawed()
    frame = _if_plain(table, roles, compact, selected)
    if frame is None:
        frame = table.select(**selected)
    return {role: _cells(table, frame[role]) for role in roles}, frame["flawed"]


def _general(table: Table, role: str, column: int, compact: bool) -> pl.Expr:
    """How to select a column, whatever it holds."""
    dtype, cells = table.sample.dtypes[column], cell(column)
    if (dtype.is_nested() and role not in LISTS) or dtype in (pl.Duration, pl.Struct):
        label = table.label(column)
        raise InputError(f"{table.name}: the {role} in {label} is not text, a number or a date.")
    if compact and dtype.is_integer():
        return cells
    if compact:
        return id_column(cells, dtype).fill_null("").cast(pl.Categorical(pl.Categories.random()))
    if role in TEXTS:
        texts = id_column(cells, dtype)
        return texts if dtype.is_numeric() else _trimmed(table, texts)
    if role == "time" and dtype.is_float():
        return cells.fill_nan(None)
    if dtype.is_numeric() or dtype.is_nested() or dtype in (pl.Date, pl.Datetime, pl.Boolean):
        return cells
    return _trimmed(table, cells.cast(pl.String))


def _if_plain(
    table: Table, roles: Mapping[str, int], compact: Collection[str], selected: dict[str, pl.Expr]
) -> pl.DataFrame | None:
    """The selection, twice as fast, if columns that begin with plain numbers hold nothing else."""
    figures = _beginning_like(PLAIN_FIGURE, table, roles, FIGURES)
    integers = _beginning_like(PLAIN_INTEGER, table, roles, compact)
    if not figures and not integers:
        return None
    quick = {role: cell(column) for role, column in figures.items()}
    quick |= {role: cell(column).cast(pl.UInt32) for role, column in integers.items()}
    kinds: dict[int, type[pl.DataType]] = dict.fromkeys(figures.values(), pl.Float64)
    if integers and table.may_pad_numbers():
        # `007` and `+7` would parse, but are not the id 7. As text, both sort before `1`.
        padded = ((cell(column) < "1") & (cell(column) != "0") for column in integers.values())
        quick["flawed"] = pl.any_horizontal(table.flawed(), *padded)
    else:
        kinds |= dict.fromkeys(integers.values(), pl.UInt32)
    try:
        frame = table.with_numbers(kinds).select(**selected | quick).collect()
    except POLARS_ERRORS:
        return None
    return None if frame["flawed"].any() else frame


def _beginning_like(
    pattern: str, table: Table, roles: Mapping[str, int], among: Collection[str]
) -> dict[str, int]:
    """The columns of a file's text whose first cells all match, by role."""
    columns = {role: roles[role] for role in among if role in roles and table.from_file}
    return {
        role: column
        for role, column in columns.items()
        if (first := table.sample.to_series(column)).dtype == pl.String
        and first.str.contains(pattern).all()
    }


def _cells(table: Table, column: pl.Series) -> Cells:
    if not isinstance(column.dtype, pl.Categorical):
        return Cells(column)
    distinct = column.dtype.categories.to_series()
    return Cells(pl.select(_trimmed(table, pl.lit(distinct))).to_series(), column.to_physical())


def _trimmed(table: Table, texts: pl.Expr) -> pl.Expr:
    return table.as_typed(texts.str.strip_chars(SPACES)).replace("", None)
