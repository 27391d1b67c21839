"""The simulated ratings that `palate serve --demo` opens on."""

from dataclasses import replace

from palate.data.simulator import simulate
from palate.errors import InputError
from palate.store import Contents, Kind, Log, Row

SIMULATED = "simulated"
OPENING = 3000  # The last ratings arrive live, so that there is a running accuracy to show.


def demo_data(log: Log) -> tuple[Contents, list[Row]]:
    """What to load, and the ratings that follow it. The log is marked as simulated."""
    if not is_simulated(log) and log.page(0, set(Kind) - {Kind.SCALE}):
        raise InputError(
            f"{log.database.name} holds data that --demo would mix with simulated ratings. "
            "Leave out --db."
        )
    log.append_once([], SIMULATED)
    contents = Contents.of(*simulate())
    earlier, later = contents.ratings.head(-OPENING), contents.ratings.tail(OPENING)
    return replace(contents, ratings=earlier), list(later.rows())


def is_simulated(log: Log) -> bool:
    return SIMULATED in log.facts()
