"""How a source was understood."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """What `palate inspect` shows of a source. Each part that does not apply is None.

    `columns` has the column behind each role: its name, or its position counted from 1.
    `left_out` counts the rows that were `bad`, `unrated` or `repeated`.
    """

    source: str
    form: str
    encoding: str | None
    separator: str | None
    columns: Mapping[str, str | int]
    times: str | None
    scale_stated: bool
    left_out: Mapping[str, int]
