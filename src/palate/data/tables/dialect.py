"""Works out the separator of delimited text, and where its data begin."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from palate.data.tables.header import find_start, known_header
from palate.data.tables.table import SAMPLE_ROWS
from palate.data.wording import quoted
from palate.errors import InputError

ALIGNED = "spaces"
"""Stands for any run of spaces and tabs."""
SEPARATORS = ("::", "\t", ";", ",", "|", " ", ALIGNED)
"""Of two that fit equally well, the earlier wins."""
SPELLED_OUT = {"tab": "\t", r"\t": "\t", "space": " ", r"\s+": ALIGNED, "comma": ",", "pipe": "|"}
SPELLED_OUT |= {"semicolon": ";"}

STEADY_SHARE = 0.6
"""A separator must cut this share of the rows into the same number of fields."""


class Dialect(NamedTuple):
    separator: str
    header: list[str] | None
    width: int
    skipped_lines: int


def field_pattern(separator: str) -> str:
    """Matches any field, with the groups: text in quotes, bare text, line end, separator.

    Quotes count only if they wrap the whole field, so the one in `12" single` is text.
    """
    if separator == ALIGNED:
        return r'[ \t]*(?:"((?:[^"]|"")*)"|([^ \t\n]*?))(?:[ \t]*\r?(\n|$)|([ \t]))'
    mark = "".join(f"\\x{ord(char):02x}" if char.isascii() else char for char in separator)
    pad = "" if separator == " " else " *"
    wrapped = rf'{pad}"((?:[^"]|"")*)"{pad}' if len(separator) == 1 else r"([^\s\S])"
    return rf"(?:{wrapped}|([^\n]*?))(?:\r?(\n|$)|({mark}))"


def sniff(text: str, separator: str | None, named: Collection[str]) -> Dialect:
    """The dialect of a file that begins with `text`."""
    if separator is None:
        present = [mark for mark in SEPARATORS if (" " if mark == ALIGNED else mark) in text]
        separator = max(present or ",", key=lambda mark: _fit(text, mark, named))
    separator = SPELLED_OUT.get(separator, separator)
    if not separator or set(separator) & set('"\r\n'):
        raise InputError(f"{quoted(separator)} cannot separate columns. Try one of , ; tab | ::")
    rows, ends = _split(text, separator)
    start = find_start(rows, named)
    width = len(start.header) if start.header else _usual_width(rows[start.row :])[0]
    skipped = text[: ends[start.row - 1]] if start.row else ""
    lines = skipped.count("\n") + (skipped[-1:] not in ("\n", ""))
    if start.header and text.startswith('"1"', len(skipped)) and len(rows[start.row]) == width + 1:
        return Dialect(separator, ["", *start.header], width + 1, lines)  # R's row names.
    return Dialect(separator, start.header, width, lines)


def _fit(text: str, separator: str, named: Collection[str]) -> tuple[float, ...]:
    """How well a separator explains the text, the weightiest evidence first."""
    rows, _ = _split(text, separator)
    header = known_header(rows, named)
    width, share = _usual_width(rows[header or 0 :])
    steady = width > 1 and share >= STEADY_SHARE
    if separator in (" ", ALIGNED):  # Values hold spaces, so any other steady separator wins.
        headed = header is not None and len(rows[header]) == width
        return headed and steady, steady, 0, share, -width
    never_in_values = separator in ("::", "\t")
    return (
        header is not None,
        steady,
        1 + (steady and never_in_values),
        min(width, 3),
        round(share, 1),
    )


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of fields, and the share of the rows that have it."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    if not widths:
        return 1, 0.0
    width = max(widths, key=lambda width: (widths[width], width))
    return width, widths[width] / widths.total()


def _split(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the position in the text at which each ends."""
    rows: list[list[str]] = []
    ends: list[int] = []
    row = []
    for field in re.finditer(field_pattern(separator), text):
        row.append(field[1].replace('""', '"') if field[1] else field[2] or "")
        if field[3] is not None:
            rows.append(row)
            ends.append(field.end())
            row = []
            if len(rows) == SAMPLE_ROWS or field.end() == len(text):
                break
    return rows, ends
