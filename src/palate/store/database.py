"""All that differs between SQLite and PostgreSQL: connecting, taking turns, and wiping."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, ClassVar

import platformdirs
import sqlalchemy as sql
from filelock import FileLock, Timeout

from palate.errors import InputError

PATIENCE = 20  # Seconds to wait for another writer.
# A mistyped URL must not be taken for a path, since messages show a path.
LIKE_A_URL = re.compile(r"://|password=|^postgres[\w+]*[:/].*@", re.IGNORECASE)


class UnavailableError(InputError):
    """The database is away, full or unreadable. A write that met this may be tried again."""


class Database(ABC):
    """`address` may hold a password, so messages use `name`."""

    shared: ClassVar[bool]
    """Whether other servers may write to it."""
    settings: ClassVar[tuple[str, ...]]
    """What each new connection runs."""
    take_turn: ClassVar[str]
    """What a transaction runs to become the only writer until it ends."""

    def __init__(self, address: str, name: str, url: sql.URL, **options: Any) -> None:
        self.address, self.name = address, name
        self._engine = sql.create_engine(url, hide_parameters=True, **options)
        sql.event.listen(self._engine, "connect", self._configure)

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sql.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise UnavailableError(f"The database {self.name} cannot be used: {cause}.") from None

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """A transaction that is on disk when the block ends. Only one is open at a time."""
        with self.reading() as connection:
            connection.exec_driver_sql(self.take_turn)
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def claimed(self) -> AbstractContextManager[object]:
        """Hold the database as a server does, creating it if that is possible."""
        return nullcontext()

    @abstractmethod
    def snapshot_folder(self, log_id: str) -> Path:
        """Where this machine keeps snapshots of the log."""

    @abstractmethod
    def wipe(self) -> None:
        """Clear away the old versions of rows."""

    def _configure(self, connection: Any, _: object) -> None:
        for statement in self.settings:
            connection.execute(statement)
        connection.commit()


class Sqlite(Database):
    shared = False
    settings = ("PRAGMA journal_mode=WAL", "PRAGMA synchronous=FULL", "PRAGMA secure_delete=ON")
    take_turn = "BEGIN IMMEDIATE"

    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser().resolve()
        # Only `claimed` makes the file, so that a mistyped path leaves nothing behind.
        query = {"mode": "rw", "uri": "true"}
        url = sql.URL.create("sqlite", database=self._path.as_uri(), query=query)
        options = {"timeout": PATIENCE, "isolation_level": None}
        super().__init__(str(self._path), path, url, connect_args=options)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        lock = FileLock(f"{self._path}.lock", blocking=False)
        try:
            if not self._path.exists():
                self._path.touch(mode=0o600)
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another server is using {self.name}. Stop it, give another --db, or share a "
                "PostgreSQL database."
            ) from None
        except OSError as error:
            raise InputError(f"{self.name} cannot be written: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()

    def snapshot_folder(self, log_id: str) -> Path:
        return Path(f"{self._path}.snapshots")

    def wipe(self) -> None:
        with self.reading() as connection:
            # `secure_delete` misses the copies that rebalancing leaves in a page's unused space.
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise UnavailableError(f"Another program is holding a read of {self.name} open.")


class Postgres(Database):
    shared = True
    settings = (
        f"SET lock_timeout = '{PATIENCE}s'",
        # A server that freezes in its turn must not hold up the others for good.
        f"SET idle_in_transaction_session_timeout = '{3 * PATIENCE}s'",
        "SELECT set_config('synchronous_commit', 'on', false)"
        " WHERE current_setting('synchronous_commit') = 'off'",
    )
    take_turn = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'palate')})"
    DEFAULTS: ClassVar = {
        "client_encoding": "utf8",
        # Without these, a host that vanishes is noticed only after many minutes.
        "connect_timeout": "5",
        "keepalives_idle": "5",
        "tcp_user_timeout": "10000",
    }

    def __init__(self, address: str, url: sql.URL) -> None:
        name = f"postgresql://{url.host or ''}{f':{url.port}' * bool(url.port)}/{url.database}"
        url = url.set(drivername="postgresql+psycopg", query={**self.DEFAULTS, **url.query})
        try:
            super().__init__(address, name, url, isolation_level="READ COMMITTED")
        except ImportError:
            raise InputError(
                "PostgreSQL needs Palate's postgres extra. In its folder, run: "
                'pip install ".[postgres]"'
            ) from None

    def snapshot_folder(self, log_id: str) -> Path:
        return platformdirs.user_cache_path("palate") / "snapshots" / log_id

    def wipe(self) -> None:
        with self.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM palate_log")


def open_database(address: str) -> Database:
    """The SQLite file at a path, or the database at a `postgresql://` URL."""
    if not LIKE_A_URL.search(address):
        return Sqlite(address)
    try:
        url = sql.make_url(address)
        # A stray @ would put the rest of the password into the host's name, and so into messages.
        if url.get_backend_name() in ("postgresql", "postgres"):
            if "@" not in f"{url.host}{url.database}":
                return Postgres(address, url)
        elif url.get_backend_name() == "sqlite" and url.database:
            return Sqlite(url.database)
    except InputError:
        raise
    except (sql.exc.ArgumentError, ValueError):
        pass
    raise InputError(
        "--db is the path of an SQLite file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE "
        "with any @ in the password written as %40."
    )
