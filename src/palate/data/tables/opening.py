"""Opens any source as a `Table`. A file's contents tell its format, whatever its name."""

import codecs
import math
import re
from collections.abc import Iterable

import charset_normalizer
import polars as pl

from palate.data.tables.delimited import SAMPLE_BYTES, read_delimited
from palate.data.tables.frames import read_memory
from palate.data.tables.json_rows import is_json, read_json
from palate.data.tables.locating import Kind, is_location, locate
from palate.data.tables.table import Table, cell, parsing
from palate.data.tables.unpacking import ZIP, File, check_size, readable
from palate.data.tables.workbooks import OLD_WORKBOOK, read_workbook
from palate.data.wording import quoted
from palate.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""What people's tools write, the most certain first: almost any bytes are valid cp1252."""


def open_table(
    source: object,
    kind: Kind,
    chosen: Iterable[object] = (),
    *,
    sep: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a source. The columns that the user has `chosen` help to find its header."""
    if isinstance(source, Table):
        return source
    named = [name for name in chosen if isinstance(name, str)]
    if hasattr(source, "read") and hasattr(source, "readline"):
        content = source.read()
        source = content.encode(errors="replace") if isinstance(content, str) else content
    if not is_location(source):
        return read_memory(source, named)
    file = locate(source, kind)
    if file.data.startswith(b"PAR1"):
        return _read_parquet(file)
    if file.data.startswith((ZIP, OLD_WORKBOOK)):
        return _unstuffed(read_workbook(file, kind, named), named)
    with readable(file.name):
        file, encoding = _as_utf8(file, encoding)
    file = _plain_lines(file)
    if sep is None and is_json(file):
        table = read_json(file, named, sparse=kind == "items")
    else:
        table = read_delimited(file, sep, named)
        table = _unstuffed(table, named) if file.data.startswith(b'"') else table
    table.encoding = codecs.lookup(encoding).name
    return table


def _unstuffed(table: Table, named: list[str]) -> Table:
    """The table within a CSV that a spreadsheet opened with each line in a single cell."""
    if table.width != 1 or table.header or not table.sample["0"].str.contains("[,;\t]").all():
        return table
    lines = table.select(lines=cell(0).fill_null("").str.join("\n") + "\n")
    text = b"\n" * (table.first_row - 1) + lines.item().encode()
    return read_delimited(File(table.name, text), None, named)


def _read_parquet(file: File) -> Table:
    with parsing(file.name, "Parquet"):
        cells = pl.scan_parquet(file.data)
        header = cells.collect_schema().names()
        rows = cells.select(pl.len()).collect().item()
    check_size(file.name, 8 * rows, len(file.data))
    return Table.of(cells, header, name=file.name, form="Parquet")


def _as_utf8(file: File, encoding: str | None) -> tuple[File, str]:
    """The file in UTF-8, and the encoding that it had."""
    name, data = file
    encoding = encoding or _encoding_of(file)
    try:
        if encoding != ENCODINGS[0]:
            data = data.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {quoted(encoding)}. Give another --encoding, such as cp1251."
        ) from error
    return File(name, data.removeprefix(codecs.BOM_UTF8)), encoding


def _plain_lines(file: File) -> File:
    """Text without the line ends of old Macs, the end mark of DOS, or a Markdown fence."""
    data = file.data.removesuffix(b"\x1a")
    if data.count(b"\r", 0, SAMPLE_BYTES) > 2 * data.count(b"\n", 0, SAMPLE_BYTES):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if fence := re.match(rb"```\w*", data):
        data = data[fence.end() :].rstrip().removesuffix(b"```")
    return File(file.name, data)


def _encoding_of(file: File) -> str:
    # The library decodes all that it is given, and the rest of an ASCII file has nothing to add.
    telling = file.data[:SAMPLE_BYTES] if file.data.isascii() else file.data
    matches = charset_normalizer.from_bytes(
        telling, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InputError(
            f"{file.name} is not a table that Palate can read. Save it as CSV in UTF-8, or name "
            "its encoding with --encoding."
        )
    return min((match.encoding for match in matches), key=ENCODINGS.index)
