"""What was deleted, known only by keyed hashes, so that a retry or an old file cannot undo it.

A deletion covers every row that is before it in the log, and later rows whose own time is no
later than its own. A row with no time cannot show that it is newer.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from palate.store.log import Entry, Kind, Log, Row

EVERYTHING = ""  # In place of an item's hash, when the whole user is erased.
PICKS = (Kind.RATE, Kind.LOAD, Kind.SEE)
DELETIONS = (Kind.DELETE, Kind.BAR)


class Deletion(NamedTuple):
    """A row of the log. The ids are there for servers to follow, until it is scrubbed."""

    key: str
    user_hash: str
    item_hash: str
    time: float
    user: str | None = None
    item: str | None = None

    @classmethod
    def of(cls, key: str, time: float, user: str, item: str | None = None) -> Self:
        """The deletion of one rating, or with no item, the erasure of a user."""
        item_hash = EVERYTHING if item is None else _hashed(key, user, item)
        return cls(key, _hashed(key, user), item_hash, time, user, item)


class Reach(NamedTuple):
    """How far the deletions of one thing reach, in the log and in time."""

    position: int = 0
    time: float = -math.inf


class Tombstones:
    def __init__(self) -> None:
        # By key, user and item. There are other keys than the log's own once a backup is loaded.
        self._reaches: dict[str, dict[str, dict[str, Reach]]] = {}
        self.latest = -math.inf

    @classmethod
    def read(cls, log: Log, until: int) -> Self:
        tombstones = cls()
        for entry in log.entries(0, until, DELETIONS):
            tombstones.add(entry)
        return tombstones

    def __iter__(self) -> Iterator[Deletion]:
        for key, users in self._reaches.items():
            for user_hash, items in users.items():
                for item_hash, reach in items.items():
                    yield Deletion(key, user_hash, item_hash, reach.time)

    def add(self, entry: Entry) -> None:
        position = entry.place.position if entry.kind == Kind.DELETE else 0
        for key, user_hash, item_hash, time, *_ in entry.rows:
            items = self._reaches.setdefault(key, {}).setdefault(user_hash, {})
            known = items.get(item_hash, Reach())
            items[item_hash] = Reach(max(known.position, position), max(known.time, time))
            self.latest = max(self.latest, time)

    def covering(self, user: str, item: str | None) -> Iterator[Reach]:
        """The erasures of a user, and the deletions of their rating of the item."""
        for key, users in self._reaches.items():
            if items := users.get(_hashed(key, user)):
                if EVERYTHING in items:
                    yield items[EVERYTHING]
                if item is not None and (reach := items.get(_hashed(key, user, item))):
                    yield reach

    def standing(
        self, kind: Kind, rows: Sequence[Row], position: float = math.inf
    ) -> Sequence[Row]:
        """The ratings or views that no deletion covers. By default, they are yet to be logged."""
        marked = {
            user
            for key, users in self._reaches.items()
            for user in {row[0] for row in rows}
            if _hashed(key, user) in users
        }

        def is_covered(row: Row) -> bool:
            time, reaches = row[-1], self.covering(row[0], None if kind == Kind.SEE else row[1])
            return any(position < by.position or time is None or time <= by.time for by in reaches)

        return (
            [row for row in rows if not (row[0] in marked and is_covered(row))] if marked else rows
        )

    def scrubbed(self, entry: Entry) -> Sequence[Row]:
        """The rows of any entry, as they should be kept."""
        if entry.kind == Kind.DELETE:
            return [[*row[:-2], None, None] for row in entry.rows]
        if entry.kind in PICKS:
            return self.standing(entry.kind, entry.rows, entry.place.position)
        return entry.rows


def scrub(log: Log, until: int) -> None:
    """Take what was deleted, and the ids in the deletions, out of the log and off the disk."""
    tombstones = Tombstones.read(log, until)
    for entry in log.entries(0, until, (*PICKS, Kind.DELETE)):
        if tombstones.scrubbed(entry) != entry.rows:
            log.rewrite(entry, tombstones.scrubbed)
    log.database.wipe()


def _hashed(key: str, *ids: str) -> str:
    return hashlib.blake2b("\0".join(ids).encode(), key=key.encode(), digest_size=16).hexdigest()
