"""A recommender at a known place in the log. It changes only by applying the next entry."""

import math
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, Self

from palate.data import Catalog
from palate.models import Model
from palate.recommender import Recommender
from palate.recommender.arrivals import rate_rows, see_rows
from palate.service.accuracy import Accuracy
from palate.store import Entry, Kind, Log, Place, Row, Snapshots, Tombstones, read_contents
from palate.store.contents import as_table
from palate.store.tombstones import Deletion, scrub

INSTANT = 1e-6  # Seconds.


class OutdatedError(Exception):
    """The log cannot be followed from here, so the replica must be built from it afresh."""


class Replica:
    def __init__(self, recommender: Recommender, tombstones: Tombstones, place: Place) -> None:
        self.recommender, self.tombstones, self.place = recommender, tombstones, place
        self.saved = True  # Whether it started from a snapshot.
        self.tail = 0  # Rows applied since then.
        self.unscrubbed = False  # Whether the log or the snapshot may hold something deleted.
        self._latest = max(recommender.latest() or -math.inf, tombstones.latest)

    @classmethod
    def restored(cls, log: Log, model: Model[Any], until: Place) -> Self:
        """The snapshot and the log's tail, or failing that, a model fitted to the whole log."""
        snapshot = Snapshots(log).load()
        if snapshot and snapshot[0].model == model:
            recommender, place = snapshot
            replica = cls(recommender, Tombstones.read(log, place.position), place)
            with suppress(OutdatedError):
                for entry in log.entries(place.position, until.position):
                    replica.apply(entry)
                return replica

        contents = read_contents(log, until.position)
        recommender = Recommender(model, contents.catalog, contents.scale)
        recommender.fit(contents.as_ratings())
        for views in contents.seen.iter_slices():
            see_rows(recommender, views.rows())
        replica = cls(recommender, Tombstones.read(log, until.position), until)
        replica.saved, replica.unscrubbed = False, bool(contents.deletions)
        return replica

    def save(self, log: Log) -> None:
        """Take a snapshot. The log is scrubbed first, since no later start would know to."""
        if self.unscrubbed:
            scrub(log, self.place.position)
        Snapshots(log).save(self.recommender, self.place)
        self.saved, self.tail, self.unscrubbed = True, 0, False

    def apply(self, entry: Entry, accuracy: Accuracy | None = None) -> None:
        match entry.kind:
            case Kind.RATE:
                errors = rate_rows(self.recommender, self._admitted(entry))
                if accuracy:
                    accuracy.add(errors)
            case Kind.SEE:
                see_rows(self.recommender, self._admitted(entry))
            case Kind.DESCRIBE | Kind.STOCK:
                self.recommender.update_items(Catalog(as_table("items", entry.rows)))
            case Kind.DELETE:
                self._delete(entry)
            case _:
                raise OutdatedError
        self.place = entry.place
        self.tail += len(entry.rows)

    def stamp(self, user: str, item: str, now: float) -> float:
        """A time for a row that has none: now, unless that would lose to a faster clock's row."""
        if now > self._latest:
            return now
        deleted = (reach.time for reach in self.tombstones.covering(user, item))
        return max([now, *(time + INSTANT for time in (*deleted, self._last_pick(user)))])

    def _last_pick(self, user: str) -> float:
        return self.recommender.latest(user) or -math.inf

    def _admitted(self, entry: Entry) -> Sequence[Row]:
        """The rows, less any that a deletion overtook on their way to the log."""
        rows = self.tombstones.standing(entry.kind, entry.rows, entry.place.position)
        self.unscrubbed |= len(rows) < len(entry.rows)
        self._latest = max([self._latest, *map(itemgetter(-1), rows)])
        return rows

    def _delete(self, entry: Entry) -> None:
        deletions = [Deletion(*row) for row in entry.rows]
        if any(deletion.user is None for deletion in deletions):
            raise OutdatedError  # The ids were scrubbed before this replica got here.
        for deletion in deletions:
            if deletion.item is None:
                self.recommender.forget(deletion.user, deletion.time)
            else:
                self.recommender.unrate(deletion.user, deletion.item)
        self.tombstones.add(entry)
        self._latest = max(self._latest, self.tombstones.latest)
        self.unscrubbed = True
