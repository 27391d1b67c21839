"""The running service: what it starts from, and the writes that requests can make."""

import asyncio
import logging
import time
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from palate.data import Catalog
from palate.data.values.times import EARLIEST
from palate.errors import InputError
from palate.models import Model
from palate.recommender import Recommender
from palate.service import limits
from palate.service.follower import Follower
from palate.service.refits import Refits
from palate.service.replica import Replica
from palate.service.warmth import prime, rehearse
from palate.service.writer import STALLED, Writer
from palate.store import Change, Contents, Kind, Log, Row, UnavailableError
from palate.store.loading import load
from palate.store.tombstones import Deletion


class Service:
    """Until it has been prepared, it can say only that it is not ready."""

    follower: Follower
    refits: Refits
    _writer: Writer

    def __init__(self, log: Log, model: Model[Any], *, simulated: bool = False) -> None:
        self.log, self.model, self.simulated = log, model, simulated
        self.started = False

    @property
    def recommender(self) -> Recommender:
        """The live one. A refit replaces it, so do not keep it."""
        return self.follower.replica.recommender

    def prepare(self, given: Contents | None) -> None:
        """Load what is given, restore the model and warm its kernels. Run this in a thread."""
        if given:
            load(self.log, given)
        replica = Replica.restored(self.log, self.model, self.log.head())
        if not replica.saved:
            try:
                replica.save(self.log)
            except (InputError, OSError) as error:
                logging.getLogger("palate").warning("No snapshot was taken. %s", error)
        rehearse(self.model)
        prime(replica.recommender)
        self.follower = Follower(self.log, replica)
        self.refits, self._writer = Refits(self.follower), Writer(self.follower)

    def start(self, tasks: asyncio.TaskGroup) -> None:
        tasks.create_task(self._writer.run())
        tasks.create_task(self.refits.run())
        if self.log.database.shared:
            tasks.create_task(self.follower.poll())

    def require_started(self) -> None:
        if not self.started:
            raise UnavailableError("The service is starting.")

    async def record(self, kind: Kind, rows: list[list[Any]]) -> int:
        """Write ratings or views, each ending in a time or None. Say how many were not deleted."""
        replica, now = self.follower.replica, time.time()
        for row in rows:
            if row[-1] is None:
                row[-1] = replica.stamp(row[0], row[1], now)
        standing = replica.tombstones.standing(kind, sorted(rows, key=itemgetter(-1)))
        await self._writer.write(Change(kind, standing))
        return len(standing)

    async def describe(self, items: Catalog) -> None:
        if self.model.needs_genres and not self.recommender.catalog.updated(items).genres:
            raise InputError(f"{self.model.name} needs genres, and this would leave none.")
        await self._writer.write(Change(Kind.DESCRIBE, items.frame.rows()))

    async def delete(self, pairs: Sequence[tuple[str, str]], users: Sequence[str]) -> int:
        """Delete ratings and erase users, and say how many of them there were."""
        await self._see_all_writes()
        key, latest, now = self.log.key, self.recommender.latest, time.time()
        # A rating's deletion reaches only to its own time, so that a newer one is always welcome.
        rows: list[Row] = [
            Deletion.of(key, max(rated, EARLIEST), user, item)
            for user, item in dict.fromkeys(pairs)
            if (rated := latest(user, item)) is not None
        ]
        found = len(rows)
        for user in dict.fromkeys(users):
            picked = latest(user)
            found += picked is not None
            rows.append(Deletion.of(key, max(now, picked or now), user))
        await self._writer.write(Change(Kind.DELETE, rows))
        return found

    async def _see_all_writes(self) -> None:
        try:
            await asyncio.wait_for(self.follower.catch_up(), limits.WRITE_SECONDS)
        except TimeoutError:
            raise UnavailableError(STALLED) from None
