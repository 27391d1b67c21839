"""A saved model, named for its place in the log, so that a start need not learn everything."""

import logging
import re
from pathlib import Path

from filelock import FileLock

from palate.errors import InputError
from palate.recommender import Recommender, load
from palate.store.log import Log, Place

NAME = re.compile(r"(\d{1,18})-([0-9a-f]+)\.palate")
LOCK = ".lock"


class Snapshots:
    """A folder with at most one snapshot. Servers on one machine may share it."""

    def __init__(self, log: Log) -> None:
        self._log, self._folder = log, log.database.snapshot_folder(log.id)

    def load(self) -> tuple[Recommender, Place] | None:
        """The snapshot, if there is a whole one of this very log."""
        try:
            with self._turn():
                for file, place in self._found():
                    if self._log.holds(place):
                        return load(file), place
        except (InputError, OSError):
            logging.getLogger("palate").warning(
                "The snapshot cannot be used, so it is passed over."
            )
        return None

    def save(self, recommender: Recommender, place: Place) -> None:
        """Replace the snapshot. Drafts that a crash left go too, since they hold ids."""
        kept = self._folder / f"{place.position}-{place.mark}.palate"
        with self._turn():
            recommender.save(kept)
            for file in self._folder.iterdir():
                if file.name not in (kept.name, LOCK):
                    file.unlink()

    def _turn(self) -> FileLock:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self._folder / LOCK)

    def _found(self) -> list[tuple[Path, Place]]:
        """The newest comes first. There are two if a crash came between saving and clearing."""
        named = ((file, NAME.fullmatch(file.name)) for file in self._folder.iterdir())
        found = [(file, Place(int(name[1]), name[2])) for file, name in named if name]
        return sorted(found, key=lambda pair: pair[1], reverse=True)
