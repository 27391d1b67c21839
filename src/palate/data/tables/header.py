"""Tells title rows, the header and the data apart, from the first rows of a sheet or text file."""

import re
from collections.abc import Collection, Sequence
from statistics import mode
from typing import NamedTuple, TypeAlias

from palate.data.names import plain, ranks

Rows: TypeAlias = Sequence[Sequence[str]]

MOST_TITLE_ROWS = 40
_OBVIOUS = re.compile(
    "(user|item|movie|product|imdb)?id|user|item|title|name|ratings?|genres?|const"
)
_FIGURE = re.compile(r"[-+]?[.,]?\d[\d\s.,:/TZE+-]*", re.IGNORECASE)


class Start(NamedTuple):
    """The first row of data, and the names above it."""

    row: int
    header: list[str] | None


def find_start(rows: Rows, named: Collection[str]) -> Start:
    """Where the data begin. `named` has the column names that the user gave."""
    if (row := known_header(rows, named)) is not None:
        return Start(row + 1, [name.strip() for name in rows[row]])
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    least = min(2, mode([count for count in filled if count] or [1]))
    body = [n for n, row in enumerate(rows) if filled[n] >= least and not _is_comment(row)]
    if not body:
        return Start(len(rows), None)
    first = [value.strip() for value in rows[body[0]]]
    if first[:3] == ["0", "1", "2"] and first == list(map(str, range(len(first)))):
        return Start(body[0] + 1, None)  # What pandas writes for columns with no names.
    if _heads(first, [rows[n] for n in body[1:]]):
        return Start(body[0] + 1, first)
    return Start(body[0], None)


def known_header(rows: Rows, named: Collection[str]) -> int | None:
    """The row that names the most columns in a known way, if it names two."""
    given = set(map(plain, named))
    best, most = None, 1
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        words = [value for value in row if not _is_figure(value)]
        if best is not None and len(row) - len(words) >= 2:
            break  # The data have begun.
        roles = {plain(word) if plain(word) in given else _role(word) for word in words} - {None}
        if len(roles) > most and (len(words) == len(row) or len(roles) > 2):
            best, most = position, len(roles)
    return best


def _heads(first: Sequence[str], rest: Rows) -> bool:
    """Whether a row is all words, and has an obvious name or stands above a column of figures."""
    columns = [[row[n].strip() for row in rest if n < len(row)] for n in range(len(first))]
    if any(map(_is_figure, first)):
        return False
    if any(_OBVIOUS.fullmatch(plain(name)) for name in first):
        return True
    named = [(name, column) for name, column in zip(first, columns, strict=True) if name]
    recurs = any(name in column for name, column in named)
    return not recurs and any(2 * sum(map(_is_figure, cells)) > len(cells) for _, cells in named)


def _role(word: str) -> str | None:
    return next(iter(ranks(word)), None)


def _is_figure(value: str) -> bool:
    return bool(_FIGURE.fullmatch(value.strip()))


def _is_comment(row: Sequence[str]) -> bool:
    return row[0].startswith(("# ", "% ")) and not any(map(_is_figure, row))
