"""What a column's first values suggest that it holds."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from palate.data.names import plain
from palate.data.values.numbers import is_missing, numbers

UNIX_SECONDS = (6e8, 4.1e9)
"""1989 to 2099."""

_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATES = (
    rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:\D|$)",
    rf"\d\d?[-/. ]+\d\d?[-/., ]+{_YEAR}\b",
    r"(?:\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d)(?: |$)",
    rf"(?:\w+,? )?(?:\d\d?\w*[- ]{_MONTH}|{_MONTH} \d\d?\w*),?[- ]\d\d",
)
_DATE = f"(?i)^(?:{'|'.join(_DATES)})".replace(r"\d", "[0-9]").replace(r"\w", "[a-z]")
_CLOCK = r"\d:\d\d"


class Looks(NamedTuple):
    """Each is true of most values, so that a bad row does not change the picture."""

    empty: bool = False
    numeric: bool = False
    size: float = np.inf
    """The magnitude that nine numbers in ten stay within."""
    fractional: bool = False
    rising: bool = False
    date: bool = False
    has_clock: bool = False
    only_clock: bool = False

    @property
    def unix_time(self) -> bool:
        low, high = UNIX_SECONDS
        return any(low <= self.size / unit <= high for unit in (1, 1e3, 1e6, 1e9))

    def could_be(self, role: str) -> bool:
        """Whether the values suit a column that is named for the role."""
        return self.numeric or (role == "time" and self.date)

    def could_be_time(self, name: str) -> bool:
        """Whether the values are times, in a column whose name may or may not hint at it."""
        return self.date or (self.unix_time and not re.search("id$|isbn|phone|num", plain(name)))


def looks_of(values: pl.Series) -> Looks:
    if values.dtype in (pl.Date, pl.Datetime):
        return Looks(date=True, has_clock=values.dtype == pl.Datetime)
    try:
        texts = values.cast(pl.String).str.strip_chars().replace("", None)
    except pl.exceptions.PolarsError:  # Lists, durations and the like.
        return Looks()
    texts = texts.filter(~is_missing(texts))
    if texts.is_empty():
        return Looks(empty=True)

    def most(marks: pl.Series) -> bool:
        return 2 * marks.sum() >= len(texts)

    figures = numbers(texts)
    if most(figures.is_not_null()):
        found = figures.drop_nulls().to_numpy()
        return Looks(
            numeric=True,
            size=float(np.quantile(np.abs(found), 0.9, method="lower")),
            fractional=bool((found % 1).any()),
            rising=len(found) > 2 and bool((np.diff(found) > 0).all()),
        )
    return Looks(
        date=most(texts.str.contains(_DATE)),
        has_clock=most(texts.str.contains(_CLOCK)),
        only_clock=most(texts.str.contains(rf"^\d?{_CLOCK}")),
    )
