"""Results go to standard output, and notes to standard error. Users' text is shown as text."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from palate.evaluation.exhibits import Sheet

Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
PIPE_WIDTH = 200  # Wide enough that a row stays on one line for grep.


def printable(text: str) -> str:
    """The text with nothing that a terminal would obey, or that its encoding lacks."""
    encoding = sys.stdout.encoding
    return CONTROL_CODES.sub("?", text).encode(encoding, "replace").decode(encoding)


def say(text: str = "") -> None:
    print(printable(text))


def note(*notes: str) -> None:
    for text in notes:
        print(printable(text), file=sys.stderr)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def show(*sheets: "Sheet") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)
    for sheet in sheets:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading, _, numeric in sheet.columns:
            justify: Any = "right" if numeric else "left"
            table.add_column(Text(printable(heading)), justify=justify, overflow="fold")
        for row in sheet.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(Text(printable(f"\n{sheet.title}"), "bold"), table)
        if sheet.caption:
            console.print(Text(printable(sheet.caption), "dim"))


@contextmanager
def showing_log() -> Iterator[None]:
    """Show what the library logs as notes."""
    logger, handler = logging.getLogger("palate"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))
