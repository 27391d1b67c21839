"""Times in any form, as Unix seconds. A time with no zone is UTC."""

from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from palate.data.values.dates import epoch_seconds, parse_dates
from palate.data.values.numbers import extremes, numbers
from palate.data.wording import quoted
from palate.errors import InputError

EARLIEST, LATEST = -2_208_988_800.0, 1e11
"""The years 1900 and 5138. A larger number is in a finer unit: in milliseconds it is past 1973."""
UNITS = {1.0: "seconds", 1e3: "milliseconds", 1e6: "microseconds", 1e9: "nanoseconds"}

SPREADSHEET_EPOCH = 25_569
"""1 January 1970, in the days that a spreadsheet counts."""
SPREADSHEET_DAYS = (32_874, 54_789)
"""1990 to 2050. As Unix seconds, these are six hours in which nobody rated anything."""


class Times(NamedTuple):
    """Unix seconds, null where a value is not a time, and how they were written."""

    seconds: pl.Series
    spelling: str


def as_time(value: Any) -> float:
    """One time in Unix seconds.

    >>> as_time(1610181000000), as_time("2021-01-09T10:30+02:00"), as_time(date(2021, 1, 9))
    (1610181000.0, 1610181000.0, 1610150400.0)
    """
    if (type(value) is float or type(value) is int) and EARLIEST <= value < LATEST:
        return float(value)
    with suppress(ValueError, OverflowError):
        seconds = _seconds(value)
        if EARLIEST <= seconds < LATEST:
            return seconds
    raise InputError(
        f"{quoted(value)} is not a time. Give a Unix time, or a date such as 2021-01-09T08:30:00Z."
    )


def parse_times(values: pl.Series, date_format: str | None, *, from_file: bool) -> Times:
    """A column of times of any type."""
    if values.dtype in (pl.Date, pl.Datetime):
        seconds, spelling = epoch_seconds(values), "dates"
    elif date_format and "%" in date_format and date_format != "%s":
        seconds, spelling = parse_dates(_as_text(values), date_format)
    elif _mostly_numbers(values):
        seconds, spelling = _from_numbers(numbers(values), from_file=from_file)
    else:
        seconds, spelling = parse_dates(_as_text(values), date_format)
    low, high = extremes(seconds)
    if low < EARLIEST or high >= LATEST:
        seconds = seconds.set(~seconds.is_between(EARLIEST, LATEST, "left"), None)
    return Times(seconds, spelling)


def _seconds(value: object) -> float:
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value) if value[4:5] == "-" else value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day, tzinfo=UTC).timestamp()
    if isinstance(value, str):
        times = parse_times(pl.Series([value.strip()]), None, from_file=False)
        return float(times.seconds.fill_null(np.nan).item())
    if isinstance(value, int | float | np.integer | np.floating | Decimal):
        return np.nan if isinstance(value, bool) else float(value) / _unit(float(value))
    return np.nan


def _from_numbers(figures: pl.Series, *, from_file: bool) -> Times:
    low, high = extremes(figures)
    if from_file and SPREADSHEET_DAYS[0] <= low and high < SPREADSHEET_DAYS[1]:
        return Times(((figures - SPREADSHEET_EPOCH) * 86_400).round(), "spreadsheet days")
    if any(1970e4 * shift <= low and high < 2100e4 * shift for shift in (1, 1e6)):
        seconds, _ = parse_dates(_as_text(figures), None)
        if seconds.count() > 0.9 * figures.count():  # By chance, one number in 25 is such a date.
            return Times(seconds, "dates, year first")
    coarsest, finest = _unit(low), _unit(high)
    spelling = "Unix " + " to ".join(UNITS[unit] for unit in sorted({coarsest, finest}))
    if finest == 1:
        return Times(figures, spelling)
    written = figures.to_numpy()
    units = np.select([written < LATEST * unit for unit in UNITS], list(UNITS), finest)
    return Times(pl.Series(written / units, nan_to_null=True), spelling)


def _unit(figure: float) -> float:
    """How many of a Unix time's units make a second."""
    return next((unit for unit in UNITS if figure < LATEST * unit), max(UNITS))


def _mostly_numbers(values: pl.Series) -> bool:
    if values.dtype.is_numeric():
        return True
    spread = values.drop_nulls().gather_every(1 + len(values) // 1000)
    return values.dtype == pl.String and 2 * numbers(spread).count() > len(spread)


def _as_text(values: pl.Series) -> pl.Series:
    whole = values.cast(pl.Int64, strict=False) if values.dtype.is_numeric() else values
    return whole.cast(pl.String)
