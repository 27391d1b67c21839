"""Numbers as people and spreadsheets write them."""

import math
from typing import cast

import polars as pl

MISSING = ["na", "n/a", "#n/a", "<na>", "null", "none", "nil", "nat", r"\n", "-", "–", "—"]
"""What tools write for "no value". As an id, each is still an id."""
_GROUPED = r"^\d{1,3}(?:[. '’]\d{3}){2,}$"
"""Digits in groups of three. With only one mark, it is a decimal mark."""
_MISSING = f"(?i)^(?:{'|'.join(map(pl.escape_regex, MISSING))})$"


def is_missing(values: pl.Series) -> pl.Series:
    """Marks the cells that hold no value."""
    if values.dtype != pl.String:
        return values.is_null()
    return values.str.contains(_MISSING).fill_null(True)


def numbers(values: pl.Series) -> pl.Series:
    """Each value as a finite number, or else null.

    >>> numbers(pl.Series(["4,5", "−1", "four", "inf"])).to_list()
    [4.5, -1.0, None, None]
    """
    if values.dtype.is_temporal():
        values = values.cast(pl.String)
    parsed = values.cast(pl.Float64, strict=False)
    if values.dtype == pl.String and parsed.null_count() > values.null_count():
        plain = values.str.normalize("NFKC").str.replace_many([",", "−"], [".", "-"])
        if (grouped := plain.str.contains(_GROUPED)).any():
            plain = plain.str.replace_all(r"\D", "").zip_with(grouped, plain)
        parsed = plain.cast(pl.Float64, strict=False)
    return parsed if math.isfinite(parsed.sum()) else parsed.set(~parsed.is_finite(), None)


def extremes(figures: pl.Series) -> tuple[float, float]:
    """The least and the greatest number, or zeros if there is none."""
    return cast("float", figures.min() or 0.0), cast("float", figures.max() or 0.0)
