"""The time of day within a written date, with its zone. All text here is in lower case."""

import polars as pl

ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "cdt": -5}
ZONES |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9}
"""Hours ahead of UTC. Names that several zones share, such as CST and IST, are left out."""

CLOCK = (
    r"(?:t|(?-u:\b))(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d(?:[.,]\d+)?))?"
    r"(?:\s*(?<half>[ap])\.?\s?m\.?)?"
    rf"(?:\s*(?<zone>{'|'.join(ZONES)}))?"
    r"(?:\s*(?<sign>[+-])(?<ahead>\d{1,2})(?::?(?<ahead_minutes>\d\d))?(?:\s*[(\[].*| [a-z]+$)?)?"
).replace(r"\d", "[0-9]")


def with_colons(texts: pl.Series) -> pl.Series:
    """Respell `20210109t083000` and `9.1.2021 08.30` with the colons that mark a clock."""
    if texts.str.contains(":", literal=True).all():
        return texts
    compact = texts.str.replace(r"^(\d{8})[t _]?(\d\d)(\d\d)(\d\d)", "$1 $2:$3:$4")
    dotted = compact.str.replace(r"(\d) (\d{1,2})\.(\d\d)\.(\d\d)$", "$1 $2:$3:$4")
    return dotted.str.replace(r"(\d) (\d{1,2})[.h](\d\d)$", "$1 $2:$3")


def seconds_into_day(clocks: pl.Series) -> pl.Series:
    """Seconds from midnight UTC, or null for an hour that no day has.

    >>> seconds_into_day(pl.Series(["12:01 am", "1:00:30 pm", "02:00+02:00", "25:00"])).to_list()
    [60.0, 46830.0, 0.0, None]
    """

    def figure(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)

    half, hour = pl.col("half"), figure("hour")
    hour = (
        pl.when(half.is_not_null() & (hour <= 12))
        .then(hour % 12 + 12 * (half == "p"))
        .when(hour < 24)
        .then(hour)
    )
    offset = 3600 * figure("ahead") + 60 * figure("ahead_minutes")
    ahead = (
        pl.when(pl.col("sign").is_null())
        .then(3600 * pl.col("zone").replace_strict(ZONES, default=0))
        .when(pl.col("sign") == "-")
        .then(-offset)
        .otherwise(offset)
    )
    parts = clocks.str.extract_groups(CLOCK).struct.unnest()
    return parts.select(3600 * hour + 60 * figure("minute") + figure("second") - ahead).to_series()
