"""Ids are text, as typed, less surrounding spaces. A whole number is the id of its digits."""

import math
from decimal import Decimal
from uuid import UUID

import numpy as np
import polars as pl

from palate.data.limits import MAX_ID_CHARACTERS
from palate.data.wording import quoted
from palate.errors import InputError

UNUSABLE = "\0"
"""No id holds this. It marks a value that is neither text nor a number, once it is in text."""
NOT_AN_ID = f"is not an id: that is text or a number, of 1 to {MAX_ID_CHARACTERS} characters"

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
"""What is trimmed from a cell: white space, and two marks that cannot be seen."""


def as_id(value: object) -> str:
    """One id as text.

    >>> as_id(7), as_id(7.0), as_id(" 7 "), as_id("007")
    ('7', '7', '7', '007')
    """
    text = (value if type(value) is str else id_text(value) or "").strip(SPACES)
    if 0 < len(text) <= MAX_ID_CHARACTERS and (text.isprintable() or _is_storable(text)):
        return text
    raise InputError(f"{quoted(value)} {NOT_AN_ID}.")


def id_text(value: object) -> str | None:
    """A value as text, or None if no id is of its type."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | np.integer):
        return None if isinstance(value, bool) else str(int(value))
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value):
        return str(int(value) if value == int(value) else float(value))
    return str(value) if isinstance(value, UUID) else None


def id_column(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """`id_text` for a column of any type."""
    if dtype.is_float() or dtype.is_decimal():
        whole = cells.cast(pl.Int128, strict=False)
        number = cells.cast(pl.Float64)
        return (
            pl.when(number == number.floor())
            .then(whole.cast(pl.String))
            .when(number.is_finite())
            .then(number.cast(pl.String))
            .otherwise(UNUSABLE + number.cast(pl.String))
        )
    if dtype == pl.Boolean:
        return UNUSABLE + cells.cast(pl.String)
    return cells.cast(pl.String)


def unusable(ids: pl.Series) -> pl.Series:
    """Marks the trimmed texts that cannot be ids."""
    marked = ids.str.contains(UNUSABLE, literal=True)
    if (ids.str.len_bytes() > MAX_ID_CHARACTERS).any():
        marked |= ids.str.len_chars() > MAX_ID_CHARACTERS
    return marked


def _is_storable(text: str) -> bool:
    return UNUSABLE not in text and not any("\ud800" <= char <= "\udfff" for char in text)
