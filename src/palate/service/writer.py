"""Group commit: the writes that arrive during one commit all go into the next."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import attrgetter

from palate.service import limits
from palate.service.follower import Follower
from palate.store import Change, UnavailableError

STALLED = "The database is not answering."


class Writer:
    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._changes: list[Change] = []
        self._receipts: list[asyncio.Future[None]] = []
        self._rows = 0
        self._stalled = False
        self._wanted = asyncio.Event()

    async def write(self, change: Change) -> None:
        """Return once the change is on disk and in the live replica."""
        self._follower.require_current()
        if not change.rows:
            return
        if self._stalled:
            raise UnavailableError(STALLED)
        if self._rows > limits.WAITING_ROWS:
            raise UnavailableError("Writes are arriving faster than the database takes them.")
        receipt = asyncio.get_running_loop().create_future()
        self._changes.append(change)
        self._receipts.append(receipt)
        self._rows += len(change.rows)
        self._wanted.set()
        await receipt

    async def run(self) -> None:
        """Commit what waits, for as long as the service runs."""
        loop, follower = asyncio.get_running_loop(), self._follower
        with ThreadPoolExecutor(1, "writer") as thread:
            while await self._wanted.wait():
                self._wanted.clear()
                changes, receipts = _merged(self._changes), self._receipts
                self._changes, self._receipts, self._rows = [], [], 0
                alarm = loop.call_later(limits.WRITE_SECONDS, self._give_up, receipts)
                try:
                    written = await loop.run_in_executor(thread, follower.log.append, changes)
                    await follower.take(*written)
                except UnavailableError as error:
                    _answer(receipts, str(error))
                else:
                    _answer(receipts)
                alarm.cancel()
                self._stalled = False

    def _give_up(self, receipts: list[asyncio.Future[None]]) -> None:
        """Refuse a commit that hangs, and keep refusing the writes behind it until it ends."""
        _answer([*receipts, *self._receipts], STALLED)
        self._changes, self._receipts, self._rows = [], [], 0
        self._stalled = True
        self._wanted.clear()


def _merged(changes: list[Change]) -> list[Change]:
    return [
        Change(kind, [row for change in run for row in change.rows])
        for kind, run in groupby(changes, attrgetter("kind"))
    ]


def _answer(receipts: list[asyncio.Future[None]], failure: str | None = None) -> None:
    for receipt in receipts:
        if receipt.done():
            continue
        if failure is None:
            receipt.set_result(None)
        else:
            receipt.set_exception(UnavailableError(failure))
