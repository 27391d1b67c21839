"""Reduces a title to keys that its other spellings share.

MovieLens writes `Seven (a.k.a. Se7en) (1995)` and `Good, the Bad and the Ugly, The (1966)`.
"""

import polars as pl

_YEAR = r"\s*[(\[]((?:18|19|20)[0-9]{2})(?:\s*[-–]\s*[0-9]{0,4})?[)\]]\s*$"
_BARE_YEAR = r"[\s,;|]+((?:18|19|20)[0-9]{2})$"
_ASIDES = r"(?:\s+\([^()]*\))+$"
_ARTICLES = "the|an?|l[aeo]s?|l'|el|il|i|gli|un[ae]?|der|die|das|ein|eine|de|het|den|det|en|os?|as"
_RESPELT = {"&": " and ", "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l"}
_ENGLISH_ARTICLE = "^(?:the|an?) "


def catalog_keys(titles: pl.Series) -> pl.DataFrame:
    """For the title in each `row`: its `year`, and each `key` with its `article` and `rank`.

    The title itself ranks first, then other titles in brackets, then a subtitle. That last one
    `needs_year`, since alone it is weak evidence.
    """
    name = pl.col("name")
    whole = _dated(titles, _YEAR).rename({"position": "row"})
    aside = whole.filter(name.str.ends_with(")"))
    main = whole.with_columns(name.str.replace(_ASIDES, ""))
    others = aside.with_columns(name.str.extract(_ASIDES, 0).str.extract_all(r"[^()]*[^()\s]"))
    subtitles = main.filter(name.str.contains(": ", literal=True)).with_columns(
        name.str.replace(r"^.*(?:: | - )", "").str.replace(", the$", "")
    )
    ranked = [
        (0, main),
        (0, aside),
        (1, others.explode("name").with_columns(name.str.replace(r"^a\.?k\.?a\.? ", ""))),
        (2, subtitles.filter(name.str.contains(" ", literal=True))),
    ]
    keys = pl.concat(part.with_columns(rank=pl.lit(rank, pl.Int8)) for rank, part in ranked)
    return _keyed(keys).with_columns(needs_year=pl.col("rank") == 2).collect()


def asked_keys(texts: pl.Series) -> pl.DataFrame:
    """The keys of titles that are looked for. `Blade Runner 2049` is tried whole, then as dated."""
    name = pl.col("name")
    whole = _dated(texts, _YEAR)
    readings = [
        whole,
        _dated(texts, _BARE_YEAR).drop_nulls("year"),
        whole.filter(name.str.ends_with(")")).with_columns(name.str.replace(_ASIDES, "")),
    ]
    keys = pl.concat(part.with_columns(rank=rank) for rank, part in enumerate(readings))
    names = {column: f"asked_{column}" for column in ("year", "rank", "article")}
    return _keyed(keys).rename({"position": "asked", **names}).collect()


def _dated(titles: pl.Series, year: str) -> pl.LazyFrame:
    name = pl.col("name")
    lower = pl.DataFrame({"name": titles.str.strip_chars().str.to_lowercase()})
    dated = (
        lower.lazy()
        .with_row_index("position")
        .with_columns(name.str.replace(year, ""), year=name.str.extract(year).cast(pl.Int16))
    )
    return dated.collect().lazy()


def _keyed(names: pl.LazyFrame) -> pl.LazyFrame:
    words = (
        pl.col("name")
        .str.replace(rf"^(.*), ({_ARTICLES})$", "$2 $1")
        .str.normalize("NFKD")
        .str.replace_all(r"(^| )l['’]", "${1}l ")
        .str.replace_all(r"[\p{M}.'’]", "")
        .str.replace_many(_RESPELT)
        .str.replace_all(r"[^\p{L}\p{N} ]+", " ")
        .str.replace_all("  +", " ")
        .str.strip_chars()
    )
    name = pl.col("name")
    keyed = names.with_columns(words).with_columns(
        key=name.str.replace(_ENGLISH_ARTICLE, ""), article=name.str.contains(_ENGLISH_ARTICLE)
    )
    return keyed.drop("name").filter(pl.col("key") != "")
