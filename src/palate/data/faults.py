"""Bad rows: the first one stops the reading, or all are left out and counted."""

from typing import NamedTuple

import polars as pl

from palate.data.tables.table import Table
from palate.data.values.ids import UNUSABLE
from palate.data.wording import counted, quoted
from palate.errors import InputError


class BadRowError(InputError):
    """A row is at fault, and not the table as a whole."""


class Fault(NamedTuple):
    """One thing that is wrong with `rows` rows. `{}` in `problem` is the first one's value."""

    first: int
    rows: int
    problem: str
    column: int | None
    remedy: str


class Faults:
    """Marks rows as bad or as not wanted. A row counts only under its first mark.

    `skip` is None where bad rows cannot be skipped.
    """

    def __init__(self, table: Table, height: int, skip: bool | None) -> None:
        self.table = table
        self.kept = pl.Series([True]).new_from_index(0, height)
        self._skip = skip
        self._found: list[Fault] = []

    @property
    def bad_rows(self) -> int:
        return sum(fault.rows for fault in self._found)

    def drop(self, rows: pl.Series) -> int:
        """Leave out rows that are not bad, and count them."""
        if not rows.any():
            return 0
        rows = rows.fill_null(False) & self.kept
        self.kept &= ~rows
        return int(rows.sum())

    def flag(
        self, rows: pl.Series, problem: str, column: int | None = None, remedy: str = "Fix it"
    ) -> None:
        """Mark rows as bad."""
        if rows.any() and (first := (rows & self.kept).arg_true().first()) is not None:
            self._found.append(Fault(int(str(first)), self.drop(rows), problem, column, remedy))

    def settle(self) -> list[str]:
        """Refuse the first bad row, or else give a note on each kind that was left out."""
        self._found.sort(key=lambda fault: fault.first)
        if self._found and not (self._skip and self.kept.any()):
            fault = self._found[0]
            option = ", or pass --skip-bad-rows" if self._skip is False else ""
            place = self.table.place(fault.first)
            raise BadRowError(
                f"{self.table.name}, {place}: {self._tell(fault)}. {fault.remedy}{option}."
            )
        return [
            f"Left out {counted(fault.rows, 'bad row')}{', such as' if fault.rows > 1 else ','} "
            f"{self.table.place(fault.first)}: {self._tell(fault)}."
            for fault in self._found
        ]

    def _tell(self, fault: Fault) -> str:
        if fault.column is None:
            return fault.problem
        value = str(self.table.value(fault.first, fault.column)).removeprefix(UNUSABLE)
        return fault.problem.replace("{}", quoted(value.strip()))
