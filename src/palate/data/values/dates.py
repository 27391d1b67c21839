"""Dates as people write them. The order of day and month is settled over the whole column."""

import re
from collections.abc import Callable

import polars as pl

from palate.data.values.clocks import CLOCK, seconds_into_day, with_colons
from palate.data.wording import quoted
from palate.errors import InputError

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?")
_FILLER = r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of)\b"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_SHAPES = {"%d": r"\d{1,2}", "%m": r"\d{1,2}", "%b": "[a-z]{3}", "%y": r"\d\d", "%Y": r"\d{4}"}
_PLAIN_FORMATS = ["%Y %m %d", "%Y%m%d", "%Y %m"]
_PLAIN_FORMATS += ["%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y"]
_ORDERED_FORMATS = {
    "dmy": ["%d %m %Y", "%d %m %y"],
    "mdy": ["%m %d %Y", "%m %d %y"],
    "ymd": ["%y %m %d"],
}


def parse_dates(texts: pl.Series, date_format: str | None) -> tuple[pl.Series, str]:
    """Unix seconds, null where a text is not a date, and how the dates were written.

    `date_format` is one of `ORDERS`, or a strftime pattern.
    """
    order = date_format.lower() if date_format and date_format.lower() in ORDERS else None
    pattern = date_format if date_format and not order else None
    if pattern and "%" not in pattern:
        raise _no_format(pattern)
    if exact := pattern or _iso_format(texts):
        seconds = _by_pattern(texts, exact)
        if not pattern:
            seconds = seconds.set(texts.str.find("-", literal=True).ne_missing(4), None)
        if seconds.count() == texts.count():
            return seconds, pattern or "ISO 8601"

    texts = with_colons(texts.str.to_lowercase())
    clocks = _by_distinct(texts.str.extract(CLOCK, 0).fill_null("0:00"), seconds_into_day)
    days = texts.str.replace(CLOCK, " ").str.strip_chars()
    if pattern:
        loose = _by_distinct(days, lambda days: _by_pattern(days, pattern)) + clocks
        return seconds.fill_null(loose), pattern
    order = order or _settle_order(days.unique(maintain_order=True).drop_nulls())
    seconds = _by_distinct(days, lambda days: _parse_days(days, order)) + clocks
    return seconds, f"dates, {ORDERS[order]}" if order else "dates"


def _iso_format(texts: pl.Series) -> str | None:
    """The format of the first text if it is ISO 8601, which Polars parses ten times as fast."""
    match = _ISO.fullmatch(texts.head(100).drop_nulls().first() or "")  # type: ignore[arg-type]
    if match is None:
        return None
    between, second, fraction, zone = match.groups()
    clock = f"{between}%H:%M{':%S' * bool(second)}{'%.f' * bool(fraction)}" if between else ""
    return f"%Y-%m-%d{clock}{'%#z' if zone and zone != 'Z' else zone or ''}"


def _by_pattern(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        moments = texts.str.to_datetime(pattern, time_unit="us", strict=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _no_format(pattern) from error
    return epoch_seconds(moments)


def _no_format(pattern: str) -> InputError:
    return InputError(
        f"{quoted(pattern)} is not a date format. Give dmy, mdy, or a pattern such as %d/%m/%Y."
    )


def epoch_seconds(moments: pl.Series) -> pl.Series:
    """Dates or datetimes in Unix seconds. NumPy divides, since Polars would be a last digit off."""
    return pl.Series(moments.dt.epoch("us").to_numpy() / 1e6, nan_to_null=True)


def _settle_order(days: pl.Series) -> str | None:
    """The order that makes sense of the most days, or None if the order makes no difference."""
    days = days.filter(_parse_days(days, None).is_null())
    readings = {order: _parse_days(days, order) for order in ORDERS}
    day_first, month_first, year_first = readings.values()
    best = max(readings, key=lambda order: readings[order].count())
    chosen = readings[best]
    if not chosen.count():
        return None
    dotted = days.str.contains(r"^\d+\. ?\d+\.").all()  # Nobody puts the month first with dots.
    if best == "dmy" and month_first.count() == chosen.count() and not dotted:
        _refuse_if_unlike(days, day_first, month_first, "day and month could be either way round")
    if year_first.count() == chosen.count() and _span(year_first) < _span(chosen):
        _refuse_if_unlike(days, chosen, year_first, "year could be first or last")
    return best


def _refuse_if_unlike(days: pl.Series, one: pl.Series, other: pl.Series, doubt: str) -> None:
    unlike = days.filter(one.ne_missing(other))
    if len(unlike):
        third = ", or ymd" if doubt.startswith("year") else ""
        raise InputError(
            f"in dates such as {quoted(unlike[0])}, the {doubt}. Pass --date-format dmy if the "
            f"day comes first, or mdy if the month does{third}."
        )


def _span(seconds: pl.Series) -> float:
    return float(seconds.drop_nulls().to_numpy().std())


def _parse_days(days: pl.Series, order: str | None) -> pl.Series:
    words = (
        days.str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "$1")
        .str.replace_all(_FILLER, " ")
        .str.replace(_MONTH, " $1 ")
        .str.replace_all(r"[\s,./年月日-]+", " ")
        .str.strip_chars()
    )
    seconds = pl.Series(dtype=pl.Float64).extend_constant(None, len(days))
    for layout in _PLAIN_FORMATS + _ORDERED_FORMATS.get(order or "", []):
        shape = (
            r"\d{8}" if layout == "%Y%m%d" else " ".join(_SHAPES[part] for part in layout.split())
        )
        fits = words.str.contains(f"^{shape}$").fill_null(False)
        if fits.any():
            seconds = seconds.fill_null(_by_pattern(words.set(~fits, None), layout))
    return seconds


def _by_distinct(texts: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Parse each distinct text once."""
    distinct = texts.unique()
    return texts.replace_strict(distinct, parse(distinct), return_dtype=pl.Float64)
