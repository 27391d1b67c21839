"""Checks a table's cells as ids, numbers and times, and marks the rows that fail."""

from collections.abc import Collection, Iterable
from itertools import permutations

import polars as pl

from palate.data.cells import Cells, read_cells
from palate.data.columns import Columns
from palate.data.faults import Faults
from palate.data.values.ids import NOT_AN_ID, unusable
from palate.data.values.numbers import is_missing, numbers
from palate.data.values.times import Times, parse_times
from palate.errors import InputError

INCOMPLETE = "the row is incomplete"
TOTALS = r"(?i)^(?:(?:grand )?totals?|sum|average|mean):?$"
SHORTEST_TIME = 9
"""The fewest characters in a Unix time or a full date, for telling that one was cut off."""


class Rows:
    """The `cells` of each role, and the `faults` found in them so far."""

    def __init__(
        self, columns: Columns, *, skip: bool | None, compact: Collection[str] = ()
    ) -> None:
        self.table, self.roles = columns.table, columns.roles
        self.cells, flawed = read_cells(self.table, self.roles, compact)
        self.faults = Faults(self.table, len(flawed), skip)
        self.faults.flag(flawed, self.table.flaw)
        if self.table.from_file:
            self._drop_where_all(map(self.empty, self.roles))
            self._drop_repeated_headers()
            self._drop_totals()

    def empty(self, role: str) -> pl.Series:
        cells = self.cells[role]
        return cells.rows(cells.values.is_null())

    def flag(self, role: str, marks: pl.Series, problem: str, remedy: str = "Fix it") -> None:
        """Mark the rows whose values are marked as bad. `{}` in `problem` is the value."""
        self.faults.flag(self.cells[role].rows(marks), problem, self.roles[role], remedy)

    def ids(self, role: str) -> Cells:
        cells = self.cells[role]
        if cells.values.dtype == pl.String:
            self.flag(role, unusable(cells.values), f"the {role} {{}} {NOT_AN_ID}")
        self.faults.flag(self.empty(role), f"{INCOMPLETE}: it has no {role}")
        return cells

    def numbers(self, role: str, noun: str) -> tuple[pl.Series, pl.Series]:
        """The number in each row, and a mark on each row that gives none."""
        values = self.cells[role].values
        parsed = numbers(values)
        if not parsed.has_nulls():
            return parsed, parsed.is_null()
        missing = is_missing(values)
        self.flag(role, parsed.is_null() & ~missing, f"the {noun} {{}} is not a number")
        if (empty := values.is_null() & self.faults.kept).any():
            short = self.table.incomplete(empty, self.roles[role])
            self.faults.flag(short, f"{INCOMPLETE}: it ends before the {noun}")
        return parsed, missing

    def times(self, date_format: str | None) -> Times | None:
        """The time of each row, null where none is given, or None if no row has one."""
        if "time" not in self.roles:
            return None
        values = self.cells["time"].values
        if "clock" in self.roles:
            values = values.cast(pl.String) + " " + self.cells["clock"].values.fill_null("")
        self._flag_cut_off_time(values)
        if not self.faults.kept.all():
            values = values.zip_with(self.faults.kept, values.clear(1))
        try:
            times = parse_times(values, date_format, from_file=self.table.from_file)
        except InputError as error:
            raise InputError(f"{self.table.name}: {error}") from None
        if times.seconds.null_count() > values.null_count():
            wrong = times.seconds.is_null() & ~is_missing(values)
            like = f" like the others ({times.spelling})" if times.seconds.count() else ""
            remedy = "Fix it" if like else "Give its --date-format or another --time-col"
            self.flag("time", wrong, f"the time {{}} is not a date or time{like}", remedy)
        return times if times.seconds.count() else None

    def _drop_repeated_headers(self) -> None:
        """Files that were joined end to end have a header for each part."""
        names = {role: self.table.title(column) for role, column in self.roles.items()}
        texts = (self.cells[role].values.dtype == pl.String for role in names)
        if self.table.header and len(names) > 1 and all(texts):
            self._drop_where_all(
                cells.rows(cells.values == str(names[role])) for role, cells in self.cells.items()
            )

    def _drop_totals(self) -> None:
        """A spreadsheet's row of totals has its label in place of one id, and lacks the other."""
        for labelled, other in permutations(self.cells.keys() & {"user", "item"}, 2):
            cells, empty = self.cells[labelled], self.empty(other)
            if cells.values.dtype == pl.String and empty.any():
                self.faults.drop(empty & cells.rows(cells.values.str.contains(TOTALS)))

    def _drop_where_all(self, marks: Iterable[pl.Series]) -> None:
        rows = self.faults.kept
        for marked in marks:
            rows &= marked
            if not rows.any():
                return
        self.faults.drop(rows)

    def _flag_cut_off_time(self, values: pl.Series) -> None:
        """A file that stops in mid-row can leave a shorter time that is still a valid one."""
        column = self.roles["time"]
        if column < self.table.width - 1 or not self.table.may_be_cut_off() or values[-1] is None:
            return
        latest = values.tail(100).drop_nulls().cast(pl.String)
        *others, last = latest.str.replace(r"\.\d+$", "").str.len_bytes()
        if len(others) > 1 and last < min(others) == max(others) >= SHORTEST_TIME:
            rows = pl.int_range(len(values), eager=True) == len(values) - 1
            self.faults.flag(rows, f"{INCOMPLETE}: the file ends in the time {{}}", column)
