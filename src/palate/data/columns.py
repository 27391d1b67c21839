"""Decides which column plays which role: as told, else by its name, else by its values."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from palate.data.looks import Looks, looks_of
from palate.data.names import plain, ranks
from palate.data.tables.locating import MOVIELENS_FILES
from palate.data.tables.table import Table
from palate.data.wording import listed, quoted
from palate.errors import InputError

Choice: TypeAlias = str | int | None
"""A column's name, or its position counted from 1. None leaves the choice to Palate."""

NO_COLUMN = "none"
OTHER_EVENTS = ("release", "birth", "dob", "signup", "join", "publish", "regist", "launch", "expir")
"""A column of dates with one of these in its name is not when the rating was given."""


class Columns:
    """The roles found so far. `assumed` has those that no name or option vouches for."""

    def __init__(self, table: Table, given: Mapping[str, Choice]) -> None:
        self.table = table
        self.roles: dict[str, int] = {}
        self.assumed: list[str] = []
        self._looks: dict[int, Looks] = {}
        self._settled = {role for role, choice in given.items() if choice is not None}
        for role, choice in given.items():
            if choice is not None and (column := self._resolve(role, choice)) is not None:
                self.roles[role] = column

    def lacks(self, role: str) -> bool:
        return role not in self.roles and role not in self._settled

    def free(self) -> list[int]:
        """The columns with no role yet."""
        return [column for column in range(self.table.width) if column not in self.roles.values()]

    def looks(self, column: int) -> Looks:
        if column not in self._looks:
            self._looks[column] = looks_of(self.table.sample.to_series(column))
        return self._looks[column]

    def by_name(self, role: str, *kinds: str) -> None:
        """Give the role to the column best named for it, or else for one of these other roles."""
        header = self.table.header
        for kind in (role, *kinds):
            if header is None or not self.lacks(role):
                return
            named = {n: ranks(header[n])[kind] for n in self.free() if kind in ranks(header[n])}
            if len(named) > 1 and role in ("rating", "predicted", "time"):
                fitting = {n: rank for n, rank in named.items() if self.looks(n).could_be(role)}
                named = fitting or named
            best = [column for column, rank in named.items() if rank == min(named.values())]
            if len(best) > 1 and role in ("user", "item", "rating") and not self._alike(best):
                raise self.in_doubt(role, best)
            if best:
                self.roles[role] = best[0]

    def assume(self, role: str, column: int) -> None:
        self.roles[role] = column
        self.assumed.append(role)

    def find_time(self) -> None:
        """The time by its name or its values, and the time of day if that stands apart."""
        self.by_name("time")
        header = self.table.header
        if self.lacks("time") and header:
            timely = [
                column
                for column in self.free()
                if self.looks(column).could_be_time(header[column])
                and not any(word in plain(header[column]) for word in OTHER_EVENTS)
            ]
            if len(timely) == 1:
                self.assume("time", timely[0])
        day = self.roles.get("time")
        for column in self.free() if day is not None else ():
            named = "clock" in ranks(header[column]) if header else column - 1 == day
            if (
                named
                and self.looks(column).only_clock
                and not self.looks(self.roles["time"]).has_clock
            ):
                self.roles["clock"] = column

    def require(self, role: str, *, by_option: bool = True, otherwise: str = "") -> None:
        if role in self.roles:
            return
        header = self.table.header
        found = f"Its columns are {listed(header)}." if header else "Its first rows are below."
        remedy = f"Name one with --{role}-col." if by_option else f'Call one "{role}".'
        preview = "" if header else self.table.preview()
        raise InputError(
            f"{self.table.name} has no {role} column. {found} {remedy}{otherwise}{preview}"
        )

    def in_doubt(self, role: str, columns: list[int]) -> InputError:
        options = " or ".join(map(self.table.label, columns[:4]))
        return InputError(
            f"{self.table.name}: the {role} could be {options}. Choose with --{role}-col, by name "
            f"or by position from 1.{self.table.preview()}"
        )

    def notes(self, *, by_option: bool = True) -> list[str]:
        """What was assumed. Tuples and MovieLens files have a known order, and need no remark."""
        table, roles = self.table, sorted(self.assumed, key=self.roles.__getitem__)
        known = not table.from_file or re.search(rf"\b({MOVIELENS_FILES})$", table.name)
        if not roles or (known and not table.header):
            return []
        taken = ", ".join(f"{table.label(self.roles[role])} as the {role}" for role in roles)
        options = ", ".join(f"--{role}-col" for role in roles)
        remedy = f"choose with {options}" if by_option else "give the columns their usual names"
        return [f"Took {taken}. If that is wrong, {remedy}."]

    def _alike(self, columns: list[int]) -> bool:
        first, *others = map(self.table.sample.to_series, columns)
        return all(first.equals(other) for other in others)

    def _resolve(self, role: str, choice: str | int) -> int | None:
        header, text = list(self.table.header or []), str(choice)
        keys = list(map(plain, header))
        if isinstance(choice, str) and text in header:
            column = header.index(text)
        elif isinstance(choice, str) and plain(text) and plain(text) in keys:
            column = keys.index(plain(text))
        elif text.isdecimal() and 1 <= int(text[:9]) <= self.table.width:
            column = int(text) - 1
        elif text.lower() == NO_COLUMN and role not in ("user", "item", "rating"):
            return None
        else:
            names = f"one of {listed(header)}, or " if header else ""
            raise InputError(
                f"{self.table.name} has no column {quoted(choice)}. For --{role}-col, give {names}"
                f"a position from 1 to {self.table.width}."
            )
        if column in self.roles.values():
            raise InputError(f"{self.table.label(column)} is given for two roles. Choose another.")
        return column
