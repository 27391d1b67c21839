"""`palate simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from palate.cli import terminal


def simulate(
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write.")],
    ratings: Annotated[int, Option(metavar="N")] = 100_000,
    users: Annotated[int | None, Option(metavar="N", help="By default, 145 ratings each.")] = None,
    items: Annotated[int | None, Option(metavar="N", help="By default, 6√ratings.")] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    as_json: terminal.Json = False,
) -> None:
    """Invent ratings and films, and write them in MovieLens's layout."""
    from palate.data import simulator

    simulator.check_folder(output)
    table, catalog = simulator.simulate(ratings, users=users, items=items, seed=seed)
    simulator.write_folder(table, catalog, output)
    if as_json:
        terminal.show_json(table.summary())
    else:
        terminal.say(
            f"Wrote {len(table):,} simulated ratings of {len(catalog):,} films to {output}."
        )
