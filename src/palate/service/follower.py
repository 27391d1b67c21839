"""Keeps the live replica level with the log, and swaps in a new one without missing an entry."""

import asyncio
import logging
from collections.abc import Sequence

from palate.service.accuracy import Accuracy
from palate.service.replica import OutdatedError, Replica
from palate.store import Entry, Log, Place, UnavailableError

POLL_SECONDS = 0.05  # How far a server may lag behind the others' writes.
RETRY_SECONDS = 0.5

logger = logging.getLogger("palate")


class Follower:
    """All of it runs on the event loop, so a request never sees half of an entry."""

    def __init__(self, log: Log, replica: Replica) -> None:
        self.log, self.replica = log, replica
        self.accuracy = Accuracy()
        self.outdated = False  # Reads go on meanwhile, from the replica as it stands.
        self.connected = True
        self._turn = asyncio.Lock()

    async def take(self, head: Place, entries: Sequence[Entry]) -> None:
        """Apply entries that were just written after `head`, with any that came between."""
        async with self._turn:
            if self.replica.place == head:
                await self._apply(self.replica, entries)
                return
        await self.catch_up()

    async def catch_up(self) -> None:
        async with self._turn:
            self.require_current()
            try:
                await self._advance(self.replica)
            except OutdatedError:
                self.outdated = True
                self.require_current()

    async def adopt(self, replica: Replica) -> None:
        """Serve from another replica, once it holds all that the live one does."""
        async with self._turn:
            await self._advance(replica)
            self.replica, self.outdated = replica, False

    def require_current(self) -> None:
        if self.outdated:
            raise UnavailableError("This server is rebuilding its model from the log.")

    async def poll(self) -> None:
        """Follow the other servers' writes, for as long as the service runs."""
        while True:
            await asyncio.sleep(POLL_SECONDS if self.connected else RETRY_SECONDS)
            if not self.outdated:
                try:
                    await self.catch_up()
                except UnavailableError as error:
                    if self.connected:
                        logger.warning("%s Reads go on.", error)
                    self.connected = self.outdated
                else:
                    self.connected = True

    async def _advance(self, replica: Replica) -> None:
        head = await asyncio.to_thread(self.log.head)
        # A database that was put back from an older copy has another history past some point.
        if head != replica.place and not await asyncio.to_thread(self.log.holds, replica.place):
            raise OutdatedError
        while replica.place.position < head.position:
            entries = await asyncio.to_thread(self.log.page, replica.place.position)
            if not entries:
                raise OutdatedError
            await self._apply(replica, entries)

    async def _apply(self, replica: Replica, entries: Sequence[Entry]) -> None:
        for number, entry in enumerate(entries):
            if number:
                await asyncio.sleep(0)
            unscored = entry.place.position > self.replica.place.position
            replica.apply(entry, self.accuracy if unscored else None)
