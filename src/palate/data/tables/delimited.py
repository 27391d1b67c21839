"""CSV and its relatives."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from palate.data.limits import MAX_COLUMNS
from palate.data.tables.dialect import ALIGNED, field_pattern, sniff
from palate.data.tables.table import Table, cell, numbered
from palate.data.tables.unpacking import File
from palate.errors import InputError

SAMPLE_BYTES = 1 << 16
STRICT_QUOTE = "\x1e"
"""A control character that no text holds, to stand in for quotes that are used loosely."""


@dataclass(kw_only=True)
class Delimited(Table):
    """Every cell is text. One more column than the header has catches rows that run over."""

    data: bytes
    separator: str
    requoted: bool = False

    flaw = "the row has more fields than the table has columns, as if a value needs quotes"

    def flawed(self) -> pl.Expr:
        return cell(self.width).str.strip_chars().ne("").fill_null(False)

    def incomplete(self, rows: pl.Series, column: int) -> pl.Series:
        marked = rows.arg_true()
        lines = pl.read_lines(self.data).to_series().gather(self._lines().gather(marked) - 1)
        if self.separator == ALIGNED:
            short = lines.str.count_matches(r"\S+") <= column
        else:
            short = lines.str.count_matches(self.separator, literal=True) < column
        whole = self._lines().diff().shift(-1).fill_null(1).gather(marked) == 1
        return rows.clone().scatter(marked, short & whole)

    def may_be_cut_off(self) -> bool:
        return not self.data.endswith((b"\n", b'"'))

    def place(self, row: int) -> str:
        return f"line {self._lines()[row]}"

    def select(self, **columns: pl.Expr) -> pl.DataFrame:
        try:
            return super().select(**columns)
        except InputError:
            if self.requoted:
                raise
            self.requote()
            return super().select(**columns)

    def requote(self) -> None:
        """Wrap every field in a strict quote, which lets Polars read what people type."""
        text = pl.Series([self.data]).cast(pl.String).str.replace_all(STRICT_QUOTE, "\ufffd")
        wrapped = f"{STRICT_QUOTE}${{1}}${{2}}{STRICT_QUOTE}${{3}}${{4}}"
        text = text.str.replace_all(field_pattern(self.separator), wrapped)
        separator = self.separator
        if separator == ALIGNED:
            text, separator = text.str.replace_all("\t", " ", literal=True), " "
        data = text.str.replace_all('""', '"', literal=True).cast(pl.Binary).item()
        self.cells = _scan(data, separator, self.width, self.first_row - 1, STRICT_QUOTE)
        self.requoted = True

    def _lines(self) -> pl.Series:
        """The line on which each row starts. A quoted value may run over several."""
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        spans = self.select(span=breaks.cast(pl.Int64) + 1).to_series()
        return spans.cum_sum() - spans + self.first_row


def read_delimited(file: File, separator: str | None, named: Collection[str]) -> Delimited:
    """The table in a file of UTF-8 text."""
    name, data = file
    end = data.find(b"\n", SAMPLE_BYTES)
    opening = data[: end + 1 or None].decode(errors="replace")
    separator, header, width, skipped = sniff(opening, separator, named)
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Give one rating on each row.")
    table = Delimited(
        name=name,
        form="delimited text",
        cells=_scan(data, separator, width, skipped, '"'),
        width=width,
        header=header,
        first_row=skipped + 1,
        separator=separator,
        data=data,
    )
    if separator == ALIGNED or (len(separator.encode()) == 1 and f'{separator} "' in opening):
        table.requote()
    table.sample = table.select(**{key: pl.col(key).head(200) for key in numbered(width)})
    return table


def _scan(data: bytes, separator: str, width: int, skipped: int, quote: str) -> pl.LazyFrame:
    columns = numbered(width + 1)
    if len(separator.encode()) > 1:  # Polars' CSV parser takes only one byte.
        fields = pl.col("line").str.split_exact(separator, width).struct.rename_fields(columns)
        return pl.scan_lines(data).slice(skipped).select(fields).unnest("line")
    return pl.scan_csv(
        data,
        has_header=False,
        separator=separator,
        quote_char=quote if quote.encode() in data else None,
        skip_lines=skipped,
        schema=dict.fromkeys(columns, pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
