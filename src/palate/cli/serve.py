"""`palate serve`."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Option

from palate.cli import terminal
from palate.cli.evaluate import MODELS_HELP
from palate.cli.extras import needing_extra
from palate.cli.reading import Items, Reading, catalog_for, is_backup, with_reading
from palate.errors import InputError

if TYPE_CHECKING:
    from palate.store import Contents

DEFAULT_DATABASE = "palate.db"
Db = Annotated[
    str | None,
    Option(
        metavar="PATH_OR_URL",
        envvar="PALATE_DB",
        help=f"An SQLite file, or a postgresql:// URL. By default, {DEFAULT_DATABASE}.",
    ),
]


@with_reading
def serve(
    reading: Reading,
    db: Db = None,
    load: Annotated[
        str | None, Option(metavar="DATA", help="Ratings to add, or what palate export wrote.")
    ] = None,
    items: Items = None,
    demo: Annotated[bool, Option("--demo", help="Open on simulated ratings.")] = False,
    model: Annotated[str, Option(metavar="NAME", help=MODELS_HELP)] = "taste",
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs PALATE_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Serve live recommendations over HTTP, with a page to try them on."""
    with needing_extra():
        from palate.data import Scale
        from palate.models import resolve
        from palate.service import server
        from palate.service.demo import demo_data, is_simulated
        from palate.service.guard import Guard
        from palate.service.live import Service
        from palate.store import Log, loading, open_database

    if demo and (load or items):
        raise InputError("Give --demo or your own data, not both.")
    guard, chosen = Guard(host), resolve(model)
    scale = Scale.stated(reading.scale) if reading.scale else None
    with ExitStack() as stack:
        if demo and not db:
            db = str(Path(stack.enter_context(TemporaryDirectory()), DEFAULT_DATABASE))
        database, given = open_database(db or DEFAULT_DATABASE), _read(load, items, reading)
        stack.enter_context(database.claimed())
        stack.callback(database.close)
        listener = stack.enter_context(server.listen(host, port))
        log = Log(database, create=True)
        given, opening = demo_data(log) if demo else (given, [])
        loading.settle_scale(log, scale, given)
        service = Service(log, chosen, simulated=is_simulated(log))
        server.run(service, guard, listener, given, opening)


def _read(data: str | None, items: str | None, reading: Reading) -> "Contents | None":
    from palate.data import mismatch_note
    from palate.store import Contents, backup

    if data and is_backup(data):
        if items:
            raise InputError(f"{data} has its own items. Load it first, and --items afterwards.")
        return backup.read_backup(Path(data))
    if not data:
        catalog = catalog_for(None, items, reading) if items else None
        return Contents(items=catalog.as_changes().frame) if catalog else None
    ratings, catalog = reading.ratings(data), catalog_for(data, items, reading)
    if catalog and (mismatch := mismatch_note(ratings, catalog)):
        terminal.note(mismatch)
    return Contents.of(ratings, catalog)
