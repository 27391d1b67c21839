"""The log: numbered entries, each a JSON list of rows of one kind.

Writers take turns, and number their entries inside their turn. So entries commit in order and
with no gaps, and a reader that has seen one has missed none before it.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import orjson
import sqlalchemy as sql

from palate.errors import InputError
from palate.store.database import Database

FORMAT = 1
ENTRY_ROWS = 1000  # Few enough that applying an entry holds up no request for long.
PAGE = 64  # Entries in one query. Short reads never hold up a checkpoint.

Row: TypeAlias = Sequence[Any]


class Kind(StrEnum):
    """What an entry's rows are. Times are Unix seconds."""

    SCALE = "scale"  # low, high
    RATE = "rate"  # user, item, rating, time
    LOAD = "load"  # The same, from a file, where the time may be null.
    SEE = "see"  # user, item, time
    DESCRIBE = "describe"  # A catalogue's columns, with null for "not stated".
    STOCK = "stock"  # The same, from a file.
    DELETE = "delete"  # A `Deletion`.
    BAR = "bar"  # The same, from a backup. It goes by time alone.


class Change(NamedTuple):
    kind: Kind
    rows: Sequence[Row]


class Place(NamedTuple):
    """A point in one log. The random `mark` tells it from that position in any other history."""

    position: int = 0
    mark: str = ""


class Entry(NamedTuple):
    place: Place
    kind: Kind
    rows: Sequence[Row]


TABLES = sql.MetaData()
FACTS = sql.Table(
    "palate_facts",
    TABLES,
    sql.Column("name", sql.Text, primary_key=True),
    sql.Column("value", sql.Text, nullable=False),
)
ENTRIES = sql.Table(
    "palate_log",
    TABLES,
    sql.Column("position", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
    sql.Column("mark", sql.Text, nullable=False),
    sql.Column("kind", sql.Text, nullable=False),
    sql.Column("rows", sql.Text, nullable=False),
)
# ANALYZE would copy sample rows into the planner's statistics, where an erasure cannot reach.
NO_SAMPLES = sql.DDL("ALTER TABLE palate_log ALTER rows SET STATISTICS 0")  # type: ignore[no-untyped-call]
sql.event.listen(ENTRIES, "after_create", NO_SAMPLES.execute_if(dialect="postgresql"))
HEAD = sql.select(ENTRIES.c.position, ENTRIES.c.mark).order_by(ENTRIES.c.position.desc()).limit(1)
APPEND = ENTRIES.insert()


class Log:
    """`id` names the log, and `key` keys the hashes of the ids that it has erased."""

    def __init__(self, database: Database, *, create: bool = False) -> None:
        self.database = database
        with database.writing() if create else database.reading() as connection:
            if not sql.inspect(connection).has_table(FACTS.name):
                if not create:
                    raise InputError(f"{database.name} holds no ratings of Palate's. Check --db.")
                TABLES.create_all(connection)
                facts = {"format": FORMAT, "id": secrets.token_hex(8), "key": secrets.token_hex(16)}
                connection.execute(FACTS.insert().values([(n, str(v)) for n, v in facts.items()]))
        found = self.facts()
        check_format(database.name, found["format"])
        self.id, self.key = found["id"], found["key"]

    def facts(self) -> dict[str, str]:
        with self.database.reading() as connection:
            return {row.name: row.value for row in connection.execute(FACTS.select())}

    def head(self) -> Place:
        """The place of the last entry."""
        with self.database.reading() as connection:
            return _head(connection)

    def holds(self, place: Place) -> bool:
        """Whether this log has passed through the place."""
        with self.database.reading() as connection:
            mark = connection.scalar(
                sql.select(ENTRIES.c.mark).where(ENTRIES.c.position == place.position)
            )
        return bool(mark == place.mark)

    def append(self, changes: Iterable[Change]) -> tuple[Place, list[Entry]]:
        """Write all of the changes or none. Give the place that they follow, and their entries."""
        with self.database.writing() as connection:
            head = _head(connection)
            entries = list(_numbered(changes, head))
            connection.execute(APPEND, list(map(_encoded, entries)))
        return head, entries

    def append_once(self, changes: Iterable[Change], fact: str, value: str = "") -> None:
        """Write the changes and record a fact, unless it is on record. They may be huge."""
        with self.database.writing() as connection:
            if connection.scalar(FACTS.select().where(FACTS.c.name == fact)) is None:
                connection.execute(FACTS.insert().values(name=fact, value=value))
                for entry in _numbered(changes, _head(connection)):
                    connection.execute(APPEND, _encoded(entry))

    def page(self, after: int, kinds: Iterable[Kind] = Kind) -> list[Entry]:
        """The next few entries of these kinds."""
        query = ENTRIES.select().where(
            ENTRIES.c.position > after, ENTRIES.c.kind.in_(list(map(str, kinds)))
        )
        with self.database.reading() as connection:
            found = connection.execute(query.order_by(ENTRIES.c.position).limit(PAGE)).all()
        return [
            Entry(Place(*place), Kind(kind), orjson.loads(rows)) for *place, kind, rows in found
        ]

    def entries(self, after: int, until: int, kinds: Iterable[Kind] = Kind) -> Iterator[Entry]:
        """The entries of these kinds past one position, up to and including another."""
        while after < until and (page := self.page(after, kinds)):
            yield from (entry for entry in page if entry.place.position <= until)
            after = page[-1].place.position

    def rewrite(self, entry: Entry, revise: Callable[[Entry], Sequence[Row]]) -> None:
        """Revise an entry's rows. They are read again in turn, so that no revision is lost."""
        this = ENTRIES.c.position == entry.place.position
        with self.database.writing() as connection:
            rows = connection.execute(sql.select(ENTRIES.c.rows).where(this)).scalar_one()
            revised = entry._replace(rows=revise(entry._replace(rows=orjson.loads(rows))))
            connection.execute(ENTRIES.update().where(this).values(rows=_encoded(revised)["rows"]))


def check_format(name: str, version: object) -> None:
    if str(version) != str(FORMAT):
        raise InputError(
            f"{name} has format version {version}, and this Palate reads {FORMAT}. Upgrade Palate."
        )


def _head(connection: sql.Connection) -> Place:
    return Place(*connection.execute(HEAD).first() or ())


def _numbered(changes: Iterable[Change], head: Place) -> Iterator[Entry]:
    position = head.position
    for kind, rows in changes:
        for start in range(0, len(rows), ENTRY_ROWS):
            position += 1
            place = Place(position, secrets.token_hex(8))
            yield Entry(place, kind, rows[start : start + ENTRY_ROWS])


def _encoded(entry: Entry) -> dict[str, Any]:
    rows = orjson.dumps(entry.rows, default=tuple).decode()
    return {**entry.place._asdict(), "kind": str(entry.kind), "rows": rows}
