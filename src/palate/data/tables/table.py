"""Rows of cells, whatever they came from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import polars as pl

from palate.data.limits import MAX_COLUMNS
from palate.data.wording import LISTED_VALUES, printable, quoted
from palate.errors import InputError

POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

Kinds: TypeAlias = Mapping[int, type[pl.DataType]]
"""The type of number in each of some columns."""

SAMPLE_ROWS = 200
"""How many rows are looked at to tell the separator, the header and the columns."""


@dataclass(kw_only=True)
class Table:
    """Cells that are parsed only when selected, so that no column is held as text in full.

    Columns are known by position: see `cell`. `header` has their names, if the source gave any.
    A format with rules of its own overrides the methods down to `place`.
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

    @classmethod
    def of(cls, cells: pl.LazyFrame, header: Sequence[str] | None, **facts: Any) -> Self:
        """The table of a frame whose columns have any names."""
        names = cells.collect_schema().names()
        check_width(facts["name"], len(names))
        cells = cells.rename(dict(zip(names, numbered(len(names)), strict=True)))
        return cls(cells=cells, width=len(names), header=header, **facts)

    def with_numbers(self, kinds: Kinds) -> pl.LazyFrame:
        """The cells with these columns as numbers. Collecting them fails on any other value."""
        return self.cells.with_columns(cell(column).cast(kind) for column, kind in kinds.items())

    def may_pad_numbers(self) -> bool:
        """Whether some cell may be like `007` or `+7`."""
        return True

    def flawed(self) -> pl.Expr:
        """Marks the rows that did not parse as they should."""
        return pl.lit(False)

    def mend(self) -> bool:
        """Switch to a slower parser that accepts more, if there is one left."""
        return False

    def as_typed(self, texts: pl.Expr) -> pl.Expr:
        """Text without what the format adds to it."""
        return texts

    def incomplete(self, rows: pl.Series, column: int) -> pl.Series:
        """Which of the marked rows end before this column, rather than leave it empty."""
        return rows & False

    def may_be_cut_off(self) -> bool:
        """Whether the last cell may have lost its end."""
        return False

    def place(self, row: int) -> str:
        """Where a person would look for a row."""
        return f"row {self.first_row + row}"

    def select(self, rows: slice | None = None, /, **columns: pl.Expr) -> pl.DataFrame:
        query = self.cells if rows is None else self.cells[rows]
        try:
            with parsing(self.name, self.form if self.from_file else None):
                return query.select(**columns).collect()
        except InputError:
            if not self.mend():
                raise
            return self.select(rows, **columns)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows."""
        return self.select(slice(SAMPLE_ROWS), **{str(n): cell(n) for n in range(self.width)})

    def is_empty(self, noun: str) -> bool:
        """Whether a table in memory has no rows. A file with none is a mistake."""
        if self.sample.is_empty() and self.from_file:
            raise self.lacking(noun)
        return self.sample.is_empty()

    def lacking(self, noun: str) -> InputError:
        return InputError(f"{self.name} has no {noun}s. Give it a row for each {noun}.")

    def value(self, row: int, column: int) -> object:
        return self.select(slice(row, row + 1), value=cell(column)).item()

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
        cells = (["" if value is None else value for value in row[:LISTED_VALUES]] for row in rows)
        return "".join("\n  " + " | ".join(map(printable, row)) for row in cells)


def cell(column: int) -> pl.Expr:
    """A table's column, counted from 0."""
    return pl.col(str(column))


def numbered(count: int) -> list[str]:
    """What a table calls its columns."""
    return list(map(str, range(count)))


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{name} has over {MAX_COLUMNS:,} columns, which is the limit. Give one rating or one "
            "item on each row."
        )


@contextmanager
def parsing(name: str, form: str | None, *errors: type[Exception]) -> Iterator[None]:
    """Turn a parser's failure into a message. A table in memory has no `form` to be invalid in."""
    failures: tuple[type[BaseException], ...] = (*POLARS_ERRORS, OSError, *errors)
    try:
        yield
    except failures as error:
        fault = f"is damaged or cut off, and is not valid {form}. Save it again"
        if form is None:
            fault = "cannot be read. Give columns of text, numbers or dates, with distinct names"
        raise InputError(f"{name} {fault}.") from error
