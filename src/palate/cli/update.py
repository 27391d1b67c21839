"""`palate update`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from palate.cli import terminal
from palate.cli.lists import ModelFile
from palate.cli.reading import DATA_HELP, Items, Reading, catalog_for, with_reading
from palate.errors import InputError


@with_reading
def update(
    reading: Reading,
    model: ModelFile,
    data: Annotated[str | None, Argument(metavar="[DATA]", help=DATA_HELP)] = None,
    items: Items = None,
    seen: Annotated[
        str | None, Option(metavar="FILE", help="Purchases or views: user, item and maybe time.")
    ] = None,
    as_json: terminal.Json = False,
) -> None:
    """Teach a saved model more ratings, views or items. Old news changes nothing."""
    from palate.data import read_pairs
    from palate.data.wording import counted
    from palate.recommender import editing

    if not (data or items or seen):
        raise InputError("Give something to learn: DATA, --items FILE or --seen FILE.")
    with editing(model) as rec:
        if reading.scale and reading.scale != rec.scale:
            raise InputError(f"{model} has the scale {rec.scale}. To change it, fit it again.")
        before, done = len(rec), []
        if catalog := catalog_for(data, items, reading) if data or items else None:
            rec.update_items(catalog.as_changes() if items else catalog)
            done.append(f"Took in the details of {counted(len(catalog), 'item')}.")
        if data:
            rec.learn(replace(reading, scale=rec.scale).ratings(data))
        if seen:
            rec.seen_many(views := read_pairs(seen))
            done.append(f"Took in {counted(len(views), 'view')}.")
    terminal.note(*done)
    if as_json:
        terminal.show_json({"ratings": len(rec), "added": len(rec) - before})
    else:
        terminal.say(f"{model} holds {len(rec):,} ratings, of which {len(rec) - before:,} are new.")
