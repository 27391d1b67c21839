"""CSV and its relatives."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from palate.data.tables.dialect import ALIGNED, field_pattern, sniff
from palate.data.tables.table import Kinds, Table, cell, check_width, numbered
from palate.data.tables.unpacking import File, check_lines
from palate.errors import InputError

SAMPLE_BYTES = 1 << 16
STRETCH = 1 << 17
"""Bytes that are searched together: few enough to stay in cache."""
STRICT_QUOTE = "\x1e"
"""A control character that no text holds, to stand in for quotes that are used loosely."""
GUARDED = r"""^(?:'([=+@-].*)|="([^"]*)")$"""
"""The two ways of making a spreadsheet take a cell as text: `'-abc` and `="007"`."""


@dataclass(kw_only=True)
class Delimited(Table):
    """Every cell is text. One more column than the header has catches rows that run over."""

    data: bytes
    separator: str
    mended: bool = False

    flaw = "the row has too many fields, as if a value lacks its quotes"

    def with_numbers(self, kinds: Kinds) -> pl.LazyFrame:
        skipped = self.first_row - 1
        if self.separator == "::":
            # Splitting at each colon is far quicker. A lone one fills a gap, which shows as a flaw.
            spaced = {2 * column: kind for column, kind in kinds.items()}
            halves = _scan(self.data, ":", 2 * self.width, skipped, None, spaced)
            rest = [*range(1, 2 * self.width, 2), 2 * self.width]
            fields = {str(n): cell(2 * n) for n in range(self.width)}
            return halves.select(**fields, **{str(self.width): pl.coalesce(map(cell, rest))})
        if self.mended or _is_long(self.separator):
            return super().with_numbers(kinds)
        return _scan(self.data, self.separator, self.width, skipped, '"', kinds)

    def may_pad_numbers(self) -> bool:
        text = np.frombuffer(self.data, np.uint8)
        for start in range(0, len(text), STRETCH):
            figures = text[start : start + STRETCH + 2] - ord("0")
            digits = figures < 10
            # A padding zero has a digit after it, and none before.
            if ((figures[1:-1] == 0) & (digits[2:] > digits[:-2])).any():
                return True
        return self.data.startswith(b"0") or b"+" in self.data

    def flawed(self) -> pl.Expr:
        return cell(self.width).str.contains(r"\S").fill_null(False)

    def mend(self) -> bool:
        """Wrap every field in a strict quote, which lets Polars read quotes as people type them."""
        if self.mended or (self.separator != ALIGNED and _is_long(self.separator)):
            return False
        wrapped = f"{STRICT_QUOTE}${{1}}${{2}}{STRICT_QUOTE}${{3}}${{4}}"
        text = (
            pl.Series([self.data])
            .cast(pl.String)
            .str.replace_all(STRICT_QUOTE, "\ufffd")
            .str.replace_all(field_pattern(self.separator), wrapped)
            .str.replace_all('""', '"', literal=True)
        )
        separator = self.separator
        if separator == ALIGNED:
            text, separator = text.str.replace_all("\t", " ", literal=True), " "
        data = text.cast(pl.Binary).item()
        self.cells = _scan(data, separator, self.width, self.first_row - 1, STRICT_QUOTE, {})
        self.mended = True
        return True

    def as_typed(self, texts: pl.Expr) -> pl.Expr:
        return texts.str.replace(GUARDED, "$1$2")

    def incomplete(self, rows: pl.Series, column: int) -> pl.Series:
        marked = rows.arg_true()
        starts = self._starts.gather(marked)
        lines = pl.read_lines(self.data).to_series().gather(starts - 1)
        if self.separator == ALIGNED:
            short = lines.str.count_matches(r"\S+") <= column
        else:
            short = lines.str.count_matches(self.separator, literal=True) < column
        one_line = self._starts.gather(marked + 1) == starts + 1
        return rows.clone().scatter(marked, short & one_line)

    def may_be_cut_off(self) -> bool:
        return not self.data.endswith((b"\n", b'"'))

    def place(self, row: int) -> str:
        line = self._starts[row] if b'"' in self.data else self.first_row + row
        return f"line {line}"

    @cached_property
    def _starts(self) -> pl.Series:
        """The line on which each row starts, and one more. A quoted value may run over several."""
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        spans = self.select(span=breaks.cast(pl.Int64) + 1).to_series()
        return pl.concat([pl.Series("span", [self.first_row]), spans]).cum_sum()


def read_delimited(file: File, separator: str | None, named: Collection[str]) -> Delimited:
    """The table in a file of UTF-8 text."""
    name, data = file
    check_lines(file)
    opening = data[: data.find(b"\n", SAMPLE_BYTES) + 1 or None].decode(errors="replace")
    if opening.count("\0") > max(1, len(opening) // 1000):
        raise InputError(
            f"{name} is not CSV, JSON, Parquet or a workbook. If it is text, name its "
            "encoding with --encoding."
        )
    separator, header, width, skipped = sniff(opening, separator, named)
    check_width(name, width)
    table = Delimited(
        name=name,
        form="delimited text",
        cells=_scan(data, separator, width, skipped, '"', {}),
        width=width,
        header=header,
        first_row=skipped + 1,
        separator=separator,
        data=data,
    )
    if separator == ALIGNED or f'{separator} "' in opening:
        table.mend()
    return table


def _is_long(separator: str) -> bool:
    """Whether the separator is more than the one byte that Polars' CSV parser takes."""
    return len(separator.encode()) > 1


def _scan(
    data: bytes,
    separator: str,
    width: int,
    skipped: int,
    quote: str | None,
    kinds: Kinds,
) -> pl.LazyFrame:
    columns = numbered(width + 1)
    if _is_long(separator):
        fields = pl.col("line").str.split_exact(separator, width).struct.rename_fields(columns)
        return pl.scan_lines(data).slice(skipped).select(fields).unnest("line")
    return pl.scan_csv(
        data,
        has_header=False,
        separator=separator,
        quote_char=quote if quote and quote.encode() in data else None,
        skip_lines=skipped,
        schema={name: kinds.get(int(name), pl.String) for name in columns},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
