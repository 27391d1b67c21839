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
        return (
            marks.gather(self.codes)
            if marks.any()
            else pl.Series([False]).new_from_index(0, len(self.codes))
        )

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


def as_codes(texts: pl.Expr) -> pl.Expr:
    return texts.fill_null("").cast(pl.Categorical(pl.Categories.random()))


def _general(table: Table, role: str, column: int, compact: bool) -> pl.Expr:
    dtype, cells = table.sample.dtypes[column], cell(column)
    if (dtype.is_nested() and role not in LISTS) or dtype in (pl.Duration, pl.Struct):
        raise InputError(
            f"{table.name}: {table.label(column)} holds no plain values for the {role}."
        )
    if role in TEXTS:
        if compact:
            return cells if dtype.is_integer() else as_codes(id_column(cells, dtype))
        texts = id_column(cells, dtype)
        return texts if dtype.is_numeric() else _trimmed(table, texts)
    if dtype.is_numeric() or dtype.is_nested() or dtype in (pl.Date, pl.Datetime, pl.Boolean):
        return cells
    return _trimmed(table, cells.cast(pl.String))


def _if_plain(
    table: Table, roles: Mapping[str, int], compact: Collection[str], selected: dict[str, pl.Expr]
) -> pl.DataFrame | None:
    """The selection, twice as fast, if columns that begin with plain numbers hold nothing else."""
    if not table.from_file:
        return None
    texts = {role: table.sample.to_series(column) for role, column in roles.items()}
    texts = {
        role: first for role, first in texts.items() if first.dtype == pl.String and first.count()
    }
    figures = [role for role in FIGURES if role in texts and _all_cast(texts[role], pl.Float64)]
    integers = [
        role
        for role in compact
        if role in texts and texts[role].str.contains("^(?:0|[1-9][0-9]{0,8})$").all()
    ]
    if not figures and not integers:
        return None
    ids = [cell(roles[role]) for role in integers]
    # `007` and `+7` would parse, but are not the id 7. Both sort before `1`.
    padded = pl.any_horizontal(False, *((each < "1") & (each != "0") for each in ids))
    quick = {role: cell(roles[role]) for role in figures}
    quick |= {role: each.cast(pl.UInt32) for role, each in zip(integers, ids, strict=True)}
    try:
        frame = (
            table.with_numbers([roles[role] for role in figures])
            .select(**selected | quick, padded=padded)
            .collect()
        )
    except POLARS_ERRORS:
        return None
    return None if frame["padded"].any() else frame


def _all_cast(texts: pl.Series, dtype: type[pl.DataType]) -> bool:
    return texts.cast(dtype, strict=False).count() == texts.count()


def _cells(table: Table, column: pl.Series) -> Cells:
    if not isinstance(column.dtype, pl.Categorical):
        return Cells(column)
    distinct = column.dtype.categories.to_series()
    return Cells(pl.select(_trimmed(table, pl.lit(distinct))).to_series(), column.to_physical())


def _trimmed(table: Table, texts: pl.Expr) -> pl.Expr:
    return table.as_typed(texts.str.strip_chars(SPACES)).replace("", None)
