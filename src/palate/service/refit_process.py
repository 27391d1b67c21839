"""A refit, in a process of its own, where it takes neither the server's lock nor its GIL.

It reads a `Job` on standard input, and leaves a new snapshot. When that input closes, the server
has died, and so does this.
"""

import json
import os
import sys
import threading
from typing import NamedTuple

NICENESS = 5  # Enough to yield to requests, and too little to starve on a busy machine.


class Job(NamedTuple):
    address: str
    model: str
    position: int
    mark: str
    refit: bool


def main() -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)
    job = Job(*json.loads(sys.stdin.readline()))
    threading.Thread(target=_die_with_server, daemon=True).start()

    from palate.errors import InputError
    from palate.models import resolve
    from palate.service.replica import Replica
    from palate.store import Log, Place, open_database

    try:
        log = Log(open_database(job.address))
        replica = Replica.restored(log, resolve(job.model), Place(job.position, job.mark))
        if replica.saved and (job.refit or replica.recommender.refit_due):
            replica.recommender.refit()
        replica.save(log)
    except (InputError, OSError) as error:
        sys.exit(str(error))


def _die_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
