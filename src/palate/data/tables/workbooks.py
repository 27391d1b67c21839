"""Spreadsheet workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Collection
from typing import TYPE_CHECKING

import polars as pl

from palate.data.names import ranks
from palate.data.tables.header import find_start
from palate.data.tables.table import SAMPLE_ROWS, Table, parsing
from palate.data.tables.unpacking import ZIP, File, check_size, readable
from palate.errors import InputError

if TYPE_CHECKING:
    import fastexcel

OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
MAX_CELLS = 50_000_000
"""A sheet is held as a full grid, out to its farthest cell."""
PADDING = r"^1899-12-3[01] | 00:00:00$"
"""The date that a cell with only a time is given, and the time for one with only a date."""


def read_workbook(file: File, kind: str, named: Collection[str]) -> Table:
    """The visible sheet whose header best suits the kind of table, or else the first in use."""
    import fastexcel

    _check_sizes(file)
    with parsing(file.name, "as a workbook", fastexcel.FastExcelError):
        book = fastexcel.read_excel(file.data)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        tables = [_table(file, sheet, named) for sheet in sheets if sheet.visible == "visible"]
    if not tables:
        raise InputError(f"{file.name} has no visible sheet. Show the one with the {kind}.")
    return max(tables, key=lambda table: _suitability(table, kind))


def _table(file: File, sheet: "fastexcel.ExcelSheet", named: Collection[str]) -> Table:
    grid = sheet.to_polars()
    first, header = find_start(grid.head(SAMPLE_ROWS).fill_null("").rows(), named)
    cells = grid.lazy().slice(first).with_columns(pl.all().str.replace(PADDING, ""))
    name = f'{file.name}, sheet "{sheet.name}"'
    return Table.of(cells, header, name=name, form="workbook", first_row=first + 1)


def _suitability(table: Table, kind: str) -> tuple[int, int]:
    roles = {role for name in table.header or [] for role in ranks(name)}
    wanted = {"title", "genres", "available"} if kind == "items" else {"user", "item", "rating"}
    return len(roles & wanted) - ("user" in roles - wanted), min(table.width, 3)


def _check_sizes(file: File) -> None:
    if not file.data.startswith(ZIP):
        return
    with readable(file.name), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        check_size(file.name, sum(part.file_size for part in archive.infolist()), len(file.data))
        for part in archive.namelist():
            with archive.open(part) as stream:
                corner = re.search(
                    rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', stream.read(4096)
                )
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_CELLS:
                raise InputError(
                    f"{file.name} has a sheet that reaches {(corner[1] + corner[2]).decode()}, "
                    f"over the limit of {MAX_CELLS:,} cells. Clear the far cells, or save as CSV."
                )


def _column_number(letters: bytes) -> int:
    """A column's position from 1.

    >>> _column_number(b"AB")
    28
    """
    return 26 * _column_number(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0
