"""Putting a file or a backup into the log: only what is news, and all of that or none."""

import hashlib
from collections.abc import Iterator

import orjson
import polars as pl

from palate.data import Catalog, Scale
from palate.data.scale import FIVE_STARS
from palate.data.values.numbers import extremes
from palate.errors import InputError
from palate.store.contents import Contents, as_table, read_contents, read_scale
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
    """Add what is news: rows that the log has not met, or that an earlier file gave otherwise.

    So the same file undoes no later correction or deletion. Loads are numbered, and of two servers
    that try the same number only one succeeds.
    """
    fingerprint = _fingerprint(log, given)
    while True:
        loads = {name: value for name, value in log.facts().items() if name.startswith("load ")}
        if loads.get(f"load {len(loads)}") == fingerprint:
            return
        log.append_once(_news(log, given), f"load {len(loads) + 1}", fingerprint)


def _news(log: Log, given: Contents) -> Iterator[Change]:
    head = log.head().position
    held, tombstones = read_contents(log, head), Tombstones.read(log, head)
    stocked = [as_table("items", entry.rows) for entry in log.entries(0, head, [Kind.STOCK])]
    items = _restated(given.items, Contents(items=pl.concat([Catalog().frame, *stocked])).catalog)
    picks = {
        Kind.LOAD: _unmet(_last_untimed(given.ratings), _last_untimed(held.ratings)),
        Kind.SEE: _unmet(given.seen, held.seen),
    }

    def changes() -> Iterator[Change]:
        bars = sorted(set(given.deletions) - set(held.deletions))
        tombstones.add(Entry(Place(), Kind.BAR, bars))
        yield Change(Kind.BAR, bars)
        yield Change(Kind.STOCK, items.rows())
        for kind, table in picks.items():
            for part in table.iter_slices(ENTRY_ROWS):
                yield Change(kind, tombstones.standing(kind, part.rows()))

    return changes()


def _unmet(rows: pl.DataFrame, met: pl.DataFrame) -> pl.DataFrame:
    return rows.join(met, rows.columns, "anti", nulls_equal=True, maintain_order="left")


def _last_untimed(ratings: pl.DataFrame) -> pl.DataFrame:
    """The ratings, less the untimed ones that a later untimed one replaces."""
    if not ratings["time"].has_nulls():
        return ratings
    last = pl.struct("user", "item", "time").is_last_distinct()
    return ratings.filter(pl.col("time").is_not_null() | last)


def _restated(items: pl.DataFrame, before: Catalog) -> pl.DataFrame:
    """The new items, and of the others only the values that differ from before."""
    details = items.columns[1:]
    both = items.join(before.frame.with_columns(met=True), "item", "left", maintain_order="left")
    differing = (
        pl.when(pl.col(name).ne_missing(pl.col(f"{name}_right"))).then(name) for name in details
    )
    stated = pl.any_horizontal(pl.col(details).is_not_null())
    return (
        both.with_columns(differing).filter(stated | pl.col("met").is_null()).select(items.columns)
    )


def _fingerprint(log: Log, given: Contents) -> str:
    digest = hashlib.blake2b(orjson.dumps(given.deletions, default=tuple), key=log.key.encode())
    for table in given.tables.values():
        for part in table.iter_slices(100 * ENTRY_ROWS):
            digest.update(part.write_ndjson().encode())
    return digest.hexdigest()[:32]
