"""Reads the chosen columns of a table in one pass, and checks them as ids, numbers and times."""

from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import NamedTuple

import polars as pl

from palate.data.columns import Columns
from palate.data.faults import Faults
from palate.data.tables.table import cell
from palate.data.values.ids import NOT_AN_ID, SPACES, id_column, unusable
from palate.data.values.numbers import is_missing, numbers
from palate.data.values.times import Times, parse_times
from palate.errors import InputError

INCOMPLETE = "the row is incomplete"
_LISTS = ("genres",)


class Cells(NamedTuple):
    """A column, trimmed, and null where it is empty.

    With `codes`, `values` has each distinct cell once, so that it is checked and parsed once.
    """

    values: pl.Series
    codes: pl.Series | None = None

    def by_row(self, results: pl.Series) -> pl.Series:
        """From one result for each value, one for each row."""
        if self.codes is None:
            return results
        if results.dtype == pl.Boolean and not results.any():
            return pl.repeat(False, len(self.codes), eager=True)
        return results.gather(self.codes)

    def filter(self, rows: pl.Series) -> "Cells":
        if self.codes is None:
            return Cells(self.values.filter(rows))
        return Cells(self.values, self.codes.filter(rows))


class Rows:
    """The cells of each role. Roles in `coded` repeat a lot, and are held as codes."""

    def __init__(self, columns: Columns, *, skip: bool | None, coded: Collection[str] = ()) -> None:
        self.table, self.roles = columns.table, columns.roles
        selected = {role: self._selection(role, role in coded) for role in self.roles}
        frame = self.table.select(**selected, flawed=self.table.flawed())
        self.cells = {role: self._cells(frame[role]) for role in self.roles}
        self.faults = Faults(self.table, frame.height, skip)
        self.faults.flag(frame["flawed"], self.table.flaw)
        if self.table.from_file:
            self.faults.drop(reduce(and_, map(self.empty, self.roles)))
            self._drop_repeated_headers()

    def empty(self, role: str) -> pl.Series:
        cells = self.cells[role]
        return cells.by_row(cells.values.is_null())

    def flag(self, role: str, marks: pl.Series, problem: str, remedy: str = "Fix it") -> None:
        """Mark the rows whose values are marked as bad. `{}` in `problem` is the value."""
        self.faults.flag(self.cells[role].by_row(marks), problem, self.roles[role], remedy)

    def ids(self, role: str) -> Cells:
        cells = self.cells[role]
        if not self.table.sample.dtypes[self.roles[role]].is_integer():
            self.flag(role, unusable(cells.values), f"the {role} {{}} {NOT_AN_ID}")
        self.faults.flag(self.empty(role), f"{INCOMPLETE}: it has no {role}")
        return cells

    def numbers(self, role: str, noun: str) -> tuple[pl.Series, pl.Series]:
        """A number for each value, and a mark on each row that has none."""
        cells = self.cells[role]
        parsed = numbers(cells.values)
        missing = is_missing(cells.values) if parsed.has_nulls() else parsed.is_null()
        self.flag(role, parsed.is_null() & ~missing, f"the {noun} {{}} is not a number")
        if (empty := self.empty(role) & self.faults.kept).any():
            short = self.table.incomplete(empty, self.roles[role])
            self.faults.flag(short, f"{INCOMPLETE}: it ends before the {noun}")
        return parsed, cells.by_row(missing)

    def times(self, date_format: str | None) -> Times | None:
        """The time of each row, null where none is given, or None if no row has one."""
        if "time" not in self.roles:
            return None
        values = self.cells["time"].values
        if "clock" in self.roles:
            values = values.cast(pl.String) + " " + self.cells["clock"].values.fill_null("")
        if not self.faults.kept.all():
            values = values.zip_with(self.faults.kept, values.clear(1))
        try:
            times = parse_times(values, date_format, from_file=self.table.from_file)
        except InputError as error:
            raise InputError(
                f"{self.table.name}: {str(error)[0].lower()}{str(error)[1:]}"
            ) from None
        if times.seconds.null_count() > values.null_count():
            wrong = times.seconds.is_null() & ~is_missing(values)
            like = f" like the others ({times.spelling})" if times.seconds.count() else ""
            remedy = "Fix it" if like else "Give its --date-format or another --time-col"
            self.flag("time", wrong, f"the time {{}} is not a date or time{like}", remedy)
        self._flag_cut_off_time(values)
        return times if times.seconds.count() else None

    def _selection(self, role: str, coded: bool) -> pl.Expr:
        column = self.roles[role]
        sample, cells = self.table.sample.to_series(column), cell(column)
        if sample.dtype.is_nested() and role not in _LISTS:
            label = self.table.label(column)
            raise InputError(
                f"{self.table.name}: {label} holds lists or objects, so it cannot be the {role}."
            )
        if role in ("user", "item", "model", "title"):
            cells = id_column(cells, sample.dtype)
        elif (
            sample.dtype.is_numeric()
            or sample.dtype in (pl.Date, pl.Datetime, pl.Boolean)
            or sample.dtype.is_nested()
        ):
            return cells
        elif role == "time" and self.table.from_file and _plain_numbers(sample):
            # NaN marks a later cell that is no plain number. Then `_cells` goes back for the text.
            figures = cells.cast(pl.Float64, strict=False).fill_null(float("nan"))
            return pl.when(cells.is_not_null()).then(figures)
        cells = cells.cast(pl.String)
        if coded:
            return cells.fill_null("").cast(pl.Categorical(pl.Categories.random()))
        return cells if sample.dtype.is_numeric() else self._trimmed(cells)

    def _cells(self, column: pl.Series) -> Cells:
        if isinstance(column.dtype, pl.Categorical):
            distinct = column.dtype.categories.to_series()
            return Cells(
                pl.select(self._trimmed(pl.lit(distinct))).to_series(), column.to_physical()
            )
        position = self.roles[column.name]
        was_text = self.table.sample.dtypes[position] == pl.String
        if was_text and column.dtype.is_float() and column.is_nan().any():
            return Cells(self.table.select(text=self._trimmed(cell(position))).to_series())
        return Cells(column)

    def _drop_repeated_headers(self) -> None:
        """Files that were joined end to end have a header for each part."""
        header = self.table.header
        texts = [role for role in self.roles if self.cells[role].values.dtype == pl.String][:3]
        if header and len(texts) > 1:
            repeats = (
                self.cells[role].by_row(self.cells[role].values == header[self.roles[role]])
                for role in texts
            )
            self.faults.drop(reduce(and_, repeats))

    def _flag_cut_off_time(self, values: pl.Series) -> None:
        """A file that stops in mid-row can leave a shorter time that is still a valid one."""
        column = self.roles["time"]
        if column < self.table.width - 1 or len(values) < 3 or not self.table.may_be_cut_off():
            return
        latest = values.tail(100).drop_nulls()
        if len(latest) < 3 or values[-1] is None:
            return
        *others, last = latest.cast(pl.String).str.replace(r"\.\d+$", "").str.len_bytes()
        if len(set(others)) == 1 and last < others[0] >= 9:
            rows = pl.int_range(len(values), eager=True) == len(values) - 1
            self.faults.flag(rows, f"{INCOMPLETE}: the file ends in the time {{}}", column)

    def _trimmed(self, texts: pl.Expr) -> pl.Expr:
        return self.table.as_typed(texts.str.strip_chars(SPACES)).replace("", None)


def _plain_numbers(sample: pl.Series) -> bool:
    return 0 < sample.count() == sample.cast(pl.Float64, strict=False).count()
