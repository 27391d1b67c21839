"""Opens any source as a `Table`. A file's contents tell its format, whatever its name."""

import codecs
import os
from collections.abc import Iterable

import charset_normalizer
import polars as pl

from palate.data.tables.delimited import read_delimited
from palate.data.tables.frames import read_memory
from palate.data.tables.locating import Kind, locate
from palate.data.tables.table import Table, damaged, numbered
from palate.data.tables.unpacking import File
from palate.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""What people's tools write. Given a free choice, the detector misreads short Western text."""


def open_table(
    source: object,
    kind: Kind,
    chosen: Iterable[object] = (),
    *,
    sep: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a source. The columns that the user has `chosen` help to find its header."""
    named = [name for name in chosen if isinstance(name, str)]
    if isinstance(source, str | os.PathLike):
        source = locate(source, kind)
    if not isinstance(source, File):
        return read_memory(source, named)
    if source.data.startswith(b"PAR1"):
        return _read_parquet(source)
    file, encoding = _as_utf8(source, encoding)
    table = read_delimited(file, sep, named)
    table.encoding = encoding
    return table


def _read_parquet(file: File) -> Table:
    try:
        cells = pl.scan_parquet(file.data)
        header = cells.collect_schema().names()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(file.name, "Parquet") from error
    cells = cells.rename(dict(zip(header, numbered(len(header)), strict=True)))
    return Table(name=file.name, form="Parquet", cells=cells, width=len(header), header=header)


def _as_utf8(file: File, encoding: str | None) -> tuple[File, str]:
    """The file in UTF-8, and the encoding that it had."""
    name, data = file
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{name} is not text in a known encoding. Name its own with --encoding.")
    data = data if match.encoding == "utf_8" else match.output()
    return File(name, data.removeprefix(codecs.BOM_UTF8)), match.encoding
