"""Writing files whole or not at all, and tables that a spreadsheet opens as text."""

import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from palate.errors import InputError

FORMULA = r"^\s*[=+\-@]|^[\t\r]"
NUMBER = r"^[+-]?\d+(\.\d+)?$"
STANDARD_OUTPUT = ("-", "/dev/stdout")
OTHER_FORMATS = (".xlsx", ".xls", ".json", ".jsonl", ".gz", ".zip", ".html", ".palate")
USUAL_STEMS = ("ratings", "movies", "items", "products", "links", "u")  # Read from a folder.
CSV_ROWS = 200_000  # Turned into text at a time.


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A place to write. It takes over from `path` at once, and only if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file() and not target.is_dir():
        yield target  # A pipe or a device cannot be replaced.
        return
    target = target.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch()
        if target.is_file():
            shutil.copymode(target, draft)
        mode = draft.stat().st_mode
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.chmod(mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(*paths: Path | None, inputs: Iterable[object] = ()) -> None:
    """Refuse an output that has no folder or would replace an input, before any work is done."""
    sources = [Path(str(source)) for source in inputs if source and _exists(source)]
    sources += [file for folder in sources if folder.is_dir() for file in _usual_files(folder)]
    for path in filter(None, paths):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        if path.is_file() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is read by this command. Name another file to write.")


def write_table(parts: Iterable[pl.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write one or more frames as one file, a part at a time: Parquet by its name, or else CSV."""
    suffix = Path(path).suffix.lower()
    if suffix in OTHER_FORMATS:
        raise InputError(f"{path} would be misnamed: tables are written as .csv or .parquet.")
    remaining = iter(parts)
    first = next(remaining)
    if os.fspath(path) in STANDARD_OUTPUT:
        _write_csv(first, remaining, sys.stdout.buffer)
        return
    with replacing(path) as draft:
        if suffix in (".parquet", ".pq"):
            source = register_io_source(lambda *_: chain([first], remaining), schema=first.schema)
            source.sink_parquet(draft)
        else:
            with draft.open("wb") as file:
                _write_csv(first, remaining, file)


def _write_csv(first: pl.DataFrame, others: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    slices = (rows for part in chain([first], others) for rows in part.iter_slices(CSV_ROWS))
    for number, rows in enumerate(chain([first.clear()], slices)):
        text = io.BytesIO()  # Polars would hide why a write of its own failed.
        rows.with_columns(as_text(pl.col(pl.String))).write_csv(
            text, include_header=not number, datetime_format="%Y-%m-%dT%H:%M:%S%.fZ"
        )
        file.write(text.getbuffer())


def _exists(source: object) -> bool:
    return os.path.exists(str(source))  # noqa: PTH110 (pathlib raises on a long name)


def _usual_files(folder: Path) -> Iterator[Path]:
    return (file for file in folder.iterdir() if file.stem.lower() in USUAL_STEMS)


def as_text(cells: pl.Expr) -> pl.Expr:
    """The cells, with an apostrophe before any that a spreadsheet would run as a formula."""
    risky = cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)
    return pl.when(risky).then(cells.str.replace("^", "'")).otherwise(cells)
