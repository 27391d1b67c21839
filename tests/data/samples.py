"""One small table of ratings, for tests to write in many ways."""

import io
import zipfile

import polars as pl
import pytest

from palate import InputError, read_ratings

NAMES = ["user", "item", "rating", "timestamp"]
ROWS = [
    ("007", "Amélie", 4.5, 1_610_181_000),
    ("7", "1e5", 2.0, 1_610_526_600),
    ("NA", "null", 5.0, 1_611_131_400),
    ("Zoë", "0012", 1.0, 1_613_219_700),
]
FRAME = pl.DataFrame(ROWS, NAMES, orient="row")
CSV = FRAME.write_csv()


def rows_of(source, **options):
    """What `read_ratings` gives, as tuples like `ROWS`."""
    frame = read_ratings(source, **options).to_frame()
    return frame.with_columns(pl.col("time").dt.epoch("s")).rows()


def refusal(read, source, **options):
    with pytest.raises(InputError) as raised:
        read(source, **options)
    return str(raised.value)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
