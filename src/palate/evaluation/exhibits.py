"""Tables and charts for people to read, described once for the terminal, the report and `print`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Chart(NamedTuple):
    """Lines over one axis, of numbers or of names. A None in a line is a gap."""

    title: str
    x_label: str
    y_label: str
    x: Sequence[Any]
    lines: Mapping[str, Any]
    settling: bool = False  # A running mean, whose wild start should not set the axis.


class Column(NamedTuple):
    heading: str
    cells: list[str]
    numeric: bool


@dataclass
class Sheet:
    title: str
    caption: str = ""
    columns: list[Column] = field(default_factory=list)

    def add(self, heading: str, values: Iterable[Any], number: str | None = None) -> None:
        """Add a column of text, or of numbers in the format `number`. None shows as a dash."""
        cells = ["–" if value is None else format(value, number or "") for value in values]
        self.columns.append(Column(heading, cells, number is not None))

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def __str__(self) -> str:
        padded = []
        for heading, cells, numeric in self.columns:
            width = max(map(len, [heading, *cells]))
            padded.append(
                [f"{cell:{'>' if numeric else '<'}{width}}" for cell in [heading, *cells]]
            )
        lines = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
        return "\n".join(filter(None, [self.title, *lines, self.caption]))


def describe(summary: Mapping[str, Any]) -> str:
    """A `Ratings.summary()` in a sentence."""
    counts = "{ratings:,} ratings of {items:,} items by {users:,} users".format_map(summary)
    scale = "from {:g} to {:g}".format(*summary["scale"])
    span = f", given {summary['first'][:10]} to {summary['last'][:10]}" if summary["first"] else ""
    return f"{counts}, {scale}{span}."
