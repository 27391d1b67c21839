"""When to refit and take a snapshot, and bringing the result into service."""

import asyncio
import json
import logging
import os
import subprocess
import sys
import time

from palate.service import refit_process
from palate.service.follower import Follower
from palate.service.replica import OutdatedError, Replica
from palate.service.warmth import prime
from palate.store import UnavailableError

CHECK_SECONDS = 0.2
LONGEST_TAIL = 200_000  # Rows past the snapshot. A start applies that many in a second or two.

# Deletions may never let up, so the refits that they bring take turns with rests.
REST_FACTOR = 5
LONGEST_REST = 20 * 60

THREAD_SETTINGS = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS")

logger = logging.getLogger("palate")


class Refits:
    def __init__(self, follower: Follower) -> None:
        self.asked = self.running = False
        self.done = self.failed = 0
        self._follower = follower

    async def run(self) -> None:
        """Refit whenever that is due, for as long as the service runs."""
        rested = 0.0
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            started = time.monotonic()
            if not self._is_due(rested=started >= rested):
                continue
            self.running = True
            succeeded = await self._renew()
            self.running = False
            self.done += succeeded
            self.failed += not succeeded
            rest = min(REST_FACTOR * (time.monotonic() - started), LONGEST_REST)
            rested = time.monotonic() + rest
            if not succeeded and not self._follower.outdated:
                await asyncio.sleep(rest)

    def _is_due(self, *, rested: bool) -> bool:
        replica = self._follower.replica
        if self.asked or self._follower.outdated or replica.tail > LONGEST_TAIL:
            return True
        if replica.unscrubbed or not replica.saved:
            return rested
        return replica.recommender.refit_due

    async def _renew(self) -> bool:
        follower, asked, self.asked = self._follower, self.asked, False
        log, model = follower.log, follower.replica.recommender.model

        def restore() -> Replica:
            replica = Replica.restored(log, model, log.head())
            prime(replica.recommender)
            return replica

        try:
            # A refit scrubs the deletions up to this place, so this server must be past them.
            place = follower.replica.place
            if follower.outdated:
                place = await asyncio.to_thread(log.head)
            if await _run(refit_process.Job(log.database.address, model.name, *place, asked)):
                await follower.adopt(await asyncio.to_thread(restore))
                return True
        except (UnavailableError, OutdatedError, OSError) as error:
            logger.warning("%s", str(error) or "The log changed during a refit.")
        logger.warning("The refit failed, and will be tried again. Requests go on.")
        self.asked |= asked
        return False


async def _run(job: refit_process.Job) -> bool:
    """The job goes through a pipe, since other users can read a command line."""
    spare_cores = str(max((os.cpu_count() or 1) - 1, 1))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", refit_process.__name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        env=dict.fromkeys(THREAD_SETTINGS, spare_cores) | dict(os.environ),
        # Ctrl-C is for the server alone. In a session of its own, Linux would ignore its niceness.
        process_group=0,
    ) as process:
        try:
            assert process.stdin is not None
            process.stdin.write(json.dumps(job).encode() + b"\n")
            return await asyncio.to_thread(process.wait) == 0
        finally:
            process.kill()
