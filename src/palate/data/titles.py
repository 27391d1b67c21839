"""Finds items by their titles, however the article, accents, case and year are written."""

from difflib import SequenceMatcher

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from palate.data.catalog import Catalog
from palate.data.title_keys import asked_keys, catalog_keys
from palate.data.wording import quoted
from palate.errors import InputError

YEARS_APART = 1
"""Catalogues date a film by its premiere or by its release, which may be a year later."""
SHORTLIST = 200
"""How many titles that share letters with a misspelt one are compared with it closely."""
LEAST_LIKENESS = 0.7
LONGEST_QUERY = 200


class Titles:
    """An index of a catalogue's titles. Build it once for each catalogue.

    `popularity` has a number for each item of the catalogue. It orders equally good suggestions.

    >>> from palate.data import read_items
    >>> titles = Titles(read_items([(1, "Matrix, The (1999)"), (2, "Matrix Reloaded, The (2003)")]))
    >>> titles.find("the matrix"), titles.search("matr"), titles.search("matirx")
    ('1', ['1', '2'], ['1'])
    """

    def __init__(self, catalog: Catalog, popularity: ArrayLike | None = None) -> None:
        self._items = catalog.frame.select("item", "title")
        self._keys = catalog_keys(catalog.frame["title"])
        self._popularity = pl.Series(
            np.zeros(len(catalog)) if popularity is None else np.asarray(popularity, np.float64)
        )

    def candidates(self, texts: pl.Series) -> pl.DataFrame:
        """The items that each text names best: `asked`, its position, and `item`.

        A text has several if the catalogue cannot tell them apart, as with a remake and no year.
        """
        return self._named_by(asked_keys(texts))

    def _named_by(self, asked: pl.DataFrame) -> pl.DataFrame:
        keys = self._keys.filter(pl.col("key").is_in(asked["key"].implode()))
        gap = (pl.col("year") - pl.col("asked_year")).abs()
        fit = pl.struct(
            "asked_rank",
            gap.fill_null(YEARS_APART + 1),
            "rank",
            other_article=pl.col("article") != pl.col("asked_article"),
        ).rank("dense")
        found = (
            asked.join(keys, on="key")
            .filter(gap.fill_null(0) <= YEARS_APART, ~pl.col("needs_year") | (gap == 0))
            .with_columns(fit=fit)
            .filter(pl.col("fit") == pl.col("fit").min().over("asked"))
            .unique(["asked", "row"])
            .sort("asked", "row")
        )
        return found.select("asked", item=self._items["item"].gather(found["row"]))

    def find(self, text: str) -> str | None:
        """The one item with this title, or None."""
        found = self.candidates(_query(text))["item"]
        return str(found.item()) if len(found) == 1 else None

    def search(self, text: str, n: int = 10) -> list[str]:
        """The items that a partial or misspelt title may mean, the likeliest first."""
        asked = asked_keys(_query(text))
        exact = self._named_by(asked)["item"].to_list()
        rows = pl.Series(dtype=pl.UInt32)
        for key in asked["key"]:
            rows = rows if len(rows) else self._containing(key, n)
        if rows.is_empty() and not exact and asked.height:
            rows = self._resembling(asked["key"][0], n)
        return list(dict.fromkeys([*exact, *self._items["item"].gather(rows)]))[:n]

    def require(self, text: str) -> str:
        """The one item with this title, or else an error that suggests some."""
        if (item := self.find(text)) is not None:
            return item
        near = pl.DataFrame({"item": pl.Series(self.search(text, 5), dtype=pl.String)})
        titled = near.join(self._items, on="item", maintain_order="left").rows()
        options = "; ".join(f"{title} (id {item})" for item, title in titled)
        advice = f"Did you mean {options}?" if options else "Check it against the catalogue."
        raise InputError(f"No single item has the id or title {quoted(text)}. {advice}")

    def _containing(self, key: str, n: int) -> pl.Series:
        """The rows with every word of the key, those where it begins a word first."""
        found = self._keys
        for word in sorted(set(key.split()), key=len, reverse=True):
            found = found.filter(pl.col("key").str.contains(word, literal=True))
        name = pl.col("key")
        order = {
            "whole": name == key,
            "begins": name.str.starts_with(key) | name.str.contains(f" {key}", literal=True),
            "popularity": pl.lit(self._popularity).gather("row"),
            "first": name.str.starts_with(key),
            "short": -name.str.len_bytes().cast(pl.Int64),
            "early": -pl.col("row").cast(pl.Int64),
        }
        # An item may have several keys, so more are taken than are asked for.
        best = found.with_columns(**order).top_k(4 * n, by=list(order))
        return best.sort(list(order), descending=True)["row"]

    def _resembling(self, key: str, n: int) -> pl.Series:
        pieces = list({key[start : start + 3] for start in range(max(1, len(key) - 2))})
        shared = pl.col("key").str.find_many(pieces, overlapping=True).list.len()
        score = shared / (pl.col("key").str.len_chars() + len(key))
        near = self._keys.filter(pl.col("key").str.contains_any(pieces))
        near = near.top_k(SHORTLIST, by=[score, "row"]).select("key", "row").sort("row")
        likeness = [SequenceMatcher(None, key, other).ratio() for other in near["key"]]
        near = near.with_columns(likeness=pl.Series(likeness, dtype=pl.Float64))
        close = near.filter(pl.col("likeness") >= LEAST_LIKENESS)
        return close.sort("likeness", descending=True, maintain_order=True)["row"].head(4 * n)


def _query(text: str) -> pl.Series:
    return pl.Series([text[:LONGEST_QUERY].encode(errors="replace").decode()])
