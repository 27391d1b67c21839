"""How messages about data quote values and count things."""

from collections.abc import Iterable
from itertools import islice

QUOTED_CHARACTERS = 40
LISTED_VALUES = 12


def printable(value: object) -> str:
    """A value cut short, with nothing in it that a terminal would act on."""
    text = str(value)
    if len(text) > QUOTED_CHARACTERS:
        text = text[:QUOTED_CHARACTERS] + "…"
    return "".join(char if char.isprintable() else "�" for char in text)


def quoted(value: object) -> str:
    """A value as a message shows it."""
    return f'"{printable(value)}"'


def listed(values: Iterable[object]) -> str:
    """The first few values, quoted.

    >>> listed(["user", "item"])
    '"user", "item"'
    """
    shown = [quoted(value) for value in islice(values, LISTED_VALUES + 1)]
    return ", ".join(shown[:LISTED_VALUES] + ["…"] * (len(shown) > LISTED_VALUES))


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"
