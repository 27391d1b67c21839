"""Putting a file or a backup into the log: only what is news, and all of that or none."""

import hashlib
from collections.abc import Iterator

import orjson
import polars as pl

from palate.data import Scale
from palate.data.scale import FIVE_STARS
from palate.data.values.numbers import extremes
from palate.errors import InputError
from palate.store.contents import TABLE_OF, Contents, read_contents, read_scale
from palate.store.log import ENTRY_ROWS, Change, Entry, Kind, Log, Place
from palate.store.tombstones import Tombstones


def settle_scale(log: Log, stated: Scale | None, given: Contents | None) -> None:
    """Fix the scale: the stated one, or else the log's, the file's, or five stars.

    Once the log has ratings, a stated scale can only widen it.
    """
    current = read_scale(log, log.head().position)
    fixed = current if log.page(0, [Kind.RATE, Kind.LOAD]) else None
    ratings = given.ratings["rating"] if given else pl.Series(dtype=pl.Float64)
    scale = stated or fixed or (given and given.scale) or current or FIVE_STARS
    needed = pl.concat([ratings, pl.Series([*scale, *(fixed or ())], dtype=pl.Float64)])
    if not needed.is_between(*scale).all():
        low, high = extremes(needed)
        raise InputError(
            f"The scale {scale} does not hold the ratings for {log.database.name}. Widen it with "
            f"--scale {low:g} {high:g}."
        )
    if scale != current:
        log.append([Change(Kind.SCALE, [scale])])


def load(log: Log, given: Contents) -> None:
    """Add the rows that the log has neither met nor deleted."""
    fact = f"loaded {_fingerprint(log, given)}"
    if fact not in log.facts():
        head = log.head().position
        log.append_once(_news(given, read_contents(log, head), Tombstones.read(log, head)), fact)


def _news(given: Contents, held: Contents, tombstones: Tombstones) -> Iterator[Change]:
    # A row that the log has met may have been corrected since, and must not be applied again.
    tables = {
        name: table.join(
            held.tables[name], table.columns, "anti", nulls_equal=True, maintain_order="left"
        )
        for name, table in given.tables.items()
    }

    def changes() -> Iterator[Change]:
        bars = sorted(set(given.deletions) - set(held.deletions))
        tombstones.add(Entry(Place(), Kind.BAR, bars))
        yield Change(Kind.BAR, bars)
        yield Change(Kind.DESCRIBE, tables["items"].rows())
        for kind in (Kind.LOAD, Kind.SEE):
            for part in tables[TABLE_OF[kind]].iter_slices(ENTRY_ROWS):
                yield Change(kind, tombstones.standing(kind, part.rows()))

    return changes()


def _fingerprint(log: Log, given: Contents) -> str:
    digest = hashlib.blake2b(orjson.dumps(given.deletions, default=tuple), key=log.key.encode())
    for table in given.tables.values():
        for part in table.iter_slices(100 * ENTRY_ROWS):
            digest.update(part.write_ndjson().encode())
    return digest.hexdigest()[:32]
