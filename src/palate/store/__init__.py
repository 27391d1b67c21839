"""The durable log of ratings, views, deletions and catalogue changes, on SQLite or PostgreSQL."""

from palate.store.contents import Contents, read_contents
from palate.store.database import Database, UnavailableError, open_database
from palate.store.log import Change, Entry, Kind, Log, Place, Row
from palate.store.snapshots import Snapshots
from palate.store.tombstones import Tombstones

__all__ = [
    "Change",
    "Contents",
    "Database",
    "Entry",
    "Kind",
    "Log",
    "Place",
    "Row",
    "Snapshots",
    "Tombstones",
    "UnavailableError",
    "open_database",
    "read_contents",
]
