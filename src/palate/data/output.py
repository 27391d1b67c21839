"""Writing files whole or not at all, and tables that a spreadsheet opens as text."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from palate.errors import InputError

FORMULA = r"^\s*[=+\-@]|^[\t\r]"
NUMBER = r"^[+-]?\d+(\.\d+)?$"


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


def check_writable(*paths: Path | None) -> None:
    """Refuse an output that has no folder to go in, before the work that would fill it."""
    for path in filter(None, paths):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")


def write_table(parts: Iterable[pl.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write one or more frames as one file, a part at a time: Parquet by its name, or else CSV."""
    remaining = iter(parts)
    first = next(remaining)
    with replacing(path) as draft:
        if Path(path).suffix.lower() in (".parquet", ".pq"):
            source = register_io_source(lambda *_: chain([first], remaining), schema=first.schema)
            source.sink_parquet(draft)
            return
        with draft.open("wb") as file:
            for part in chain([first], remaining):
                part.with_columns(as_text(pl.col(pl.String))).write_csv(
                    file, include_header=part is first, datetime_format="%Y-%m-%dT%H:%M:%S%.fZ"
                )


def as_text(cells: pl.Expr) -> pl.Expr:
    """The cells, with an apostrophe before any that a spreadsheet would run as a formula."""
    risky = cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)
    return pl.when(risky).then(cells.str.replace("^", "'")).otherwise(cells)
