"""`palate export`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from palate.cli import terminal
from palate.cli.extras import needing_extra
from palate.cli.serve import DEFAULT_DATABASE, Db


def export(
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    db: Db = None,
    as_json: terminal.Json = False,
) -> None:
    """Back up a service's data while it runs, as a folder that serve --load takes back."""
    with needing_extra():
        from palate.data.wording import counted
        from palate.store import Log, open_database
        from palate.store.backup import write_backup

    with closing(open_database(db or DEFAULT_DATABASE)) as database:
        tables = write_backup(Log(database), output).tables
    counts = {name: len(table) for name, table in tables.items()}
    if as_json:
        terminal.show_json(counts)
    else:
        ratings, views, items = map(counted, counts.values(), ("rating", "view", "item"))
        terminal.say(f"Wrote {ratings}, {views} and {items} to {output}.")
