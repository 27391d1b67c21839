"""Rows of cells, whatever they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from palate.data.wording import printable, quoted
from palate.errors import InputError

SAMPLE_ROWS = 200
"""How many rows are looked at to tell the separator, the header and the columns."""


@dataclass(kw_only=True)
class Table:
    """Cells that are parsed only when selected, so that no column is held as text in full.

    Columns are known by position: see `cell`. `header` has their names, if the source gave any.
    """

    name: str
    form: str
    cells: pl.LazyFrame
    width: int
    header: Sequence[str] | None
    from_file: bool = True
    first_row: int = 1
    separator: str | None = None
    encoding: str | None = None

    flaw = ""
    """What is wrong with the rows that `flawed` marks."""

    def flawed(self) -> pl.Expr:
        """Marks the rows that did not parse as they should."""
        return pl.lit(False)

    def incomplete(self, rows: pl.Series, column: int) -> pl.Series:
        """Which of the marked rows end before this column, rather than leave it empty."""
        return rows & False

    def may_be_cut_off(self) -> bool:
        """Whether the last cell may have lost its end."""
        return False

    def place(self, row: int) -> str:
        """Where a person would look for a row."""
        return f"row {self.first_row + row}"

    def select(self, **columns: pl.Expr) -> pl.DataFrame:
        return self.collect(self.cells.select(**columns))

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise damaged(self.name, self.form) from error

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows."""
        return self.collect(self.cells.head(SAMPLE_ROWS))

    def value(self, row: int, column: int) -> object:
        return self.collect(self.cells.select(cell(column)).slice(row, 1)).item()

    def title(self, column: int) -> str | int:
        """A column's name, or else its position from 1."""
        return (self.header[column] if self.header else "") or column + 1

    def label(self, column: int) -> str:
        """What a message calls a column."""
        title = self.title(column)
        return quoted(title) if isinstance(title, str) else f"column {title}"

    def preview(self) -> str:
        """The first rows, for a message that asks the user to choose a column."""
        rows = [*([self.header] if self.header else []), *self.sample.head(3).rows()]
        shown = (["" if value is None else value for value in row] for row in rows)
        return "".join(
            "\n  " + " | ".join(map(printable, row[: min(self.width, 12)])) for row in shown
        )


def cell(column: int) -> pl.Expr:
    """A table's column, counted from 0."""
    return pl.col(str(column))


def numbered(count: int) -> list[str]:
    """What a table calls its columns."""
    return list(map(str, range(count)))


def damaged(name: str, form: str) -> InputError:
    return InputError(f"{name} is damaged or cut off: it is not valid {form}. Save it again.")
