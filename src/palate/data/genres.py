"""Genres, from a column of text or lists, or from a column of flags for each genre."""

from collections.abc import Mapping

import polars as pl

from palate.data.values.ids import SPACES
from palate.data.values.numbers import MISSING

NO_GENRE = ["", "unknown", "(no genres listed)", "nan", *MISSING]
YES = ["1", "1.0", "1,0", "true", "t", "yes", "y", "x", "✓", "in stock", "available"]
NO = ["0", "0.0", "0,0", "false", "f", "no", "n", "out of stock", "sold out", "unavailable"]

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


def split_genres(cells: pl.Series) -> pl.Series:
    """Each item's distinct genres. One separator serves the whole column: `|`, else `;`, else `,`.

    >>> split_genres(pl.Series(["Drama|Toys, Games", "['War', 'War']", "unknown"])).to_list()
    [['Drama', 'Toys, Games'], ['War'], []]
    """
    while isinstance(cells.dtype, pl.List) and isinstance(cells.dtype.inner, pl.List):
        cells = cells.list.eval(pl.element().explode())
    if isinstance(cells.dtype, pl.List) and isinstance(cells.dtype.inner, pl.Struct):
        cells = cells.list.eval(pl.element().struct.json_encode()).list.join(", ")
        cells = "[" + cells + "]"
    lists = (
        cells.cast(pl.List(pl.String)) if cells.dtype.is_nested() else _split(cells.cast(pl.String))
    )
    genre = pl.element().str.strip_chars(SPACES)
    named = lists.list.eval(genre.filter(~genre.str.to_lowercase().is_in(NO_GENRE)))
    return named.list.unique(maintain_order=True)


def flagged_genres(flags: Mapping[str, pl.Series]) -> pl.Series:
    """The names of the flags that are set for each item."""
    marks = pl.DataFrame([truth(cells).alias(str(n)) for n, cells in enumerate(flags.values())])
    names = (pl.when(pl.nth(n)).then(pl.lit(name)) for n, name in enumerate(flags))
    return split_genres(marks.select(pl.concat_list(names)).to_series())


def truth(cells: pl.Series) -> pl.Series:
    """Each cell as yes or no, or null if it is neither."""
    words = cells.cast(pl.String).str.strip_chars(SPACES).str.to_lowercase()
    meanings = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
    return words.replace_strict(meanings, default=None, return_dtype=pl.Boolean)


def _split(texts: pl.Series) -> pl.Series:
    """Split text that is joined by a separator, or is a list in JSON or Python."""
    is_list = texts.str.contains(r"(?s)^[\[{].*[\]}]$")
    has_quotes = is_list & texts.str.contains("""^\\W*["']|["']\\W*$|["']name["']""")
    joined = texts.zip_with(~is_list, texts.str.strip_chars("[]{}"))
    unquoted = joined.filter(~has_quotes)
    separator = next(
        (mark for mark in "|;" if unquoted.str.contains(mark, literal=True).any()), ","
    )
    lists = joined.str.split(separator)
    if not has_quotes.any():
        return lists
    objects = texts.str.contains(r"""["']name["']\s*:""")
    names = texts.str.extract_all(rf"""["']name["']\s*:\s*(?:{_QUOTED})""")
    names = names.list.eval(pl.element().str.replace(r"^.{6}\s*:\s*", ""))
    quoted = names.zip_with(objects, texts.str.extract_all(_QUOTED))
    bare = pl.element().str.slice(1).str.head(-1).str.replace_all(r"""\\(["'\\/])""", "$1")
    return quoted.list.eval(bare).zip_with(has_quotes, lists)
