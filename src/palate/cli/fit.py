"""`palate fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from palate.cli import terminal
from palate.cli.evaluate import MODELS_HELP
from palate.cli.reading import Data, Items, Reading, catalog_for, with_reading


@with_reading
def fit(
    reading: Reading,
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    items: Items = None,
    model: Annotated[str, Option(metavar="NAME", help=MODELS_HELP)] = "taste",
    as_json: terminal.Json = False,
) -> None:
    """Learn from ratings, and save the model."""
    from palate.data import mismatch_note
    from palate.evaluation.exhibits import describe
    from palate.models import resolve
    from palate.recommender import Recommender, model_file

    chosen = resolve(model)
    model_file.check_replaceable(output)
    ratings, catalog = reading.ratings(data), catalog_for(data, items, reading)
    if catalog and (mismatch := mismatch_note(ratings, catalog)):
        terminal.note(mismatch)
    rec = Recommender(chosen, catalog).fit(ratings)
    with model_file.turn_at(output):
        rec.save(output)
    if as_json:
        terminal.show_json({"model": chosen.name, "data": ratings.summary()})
    else:
        terminal.say(f"{chosen.name} learned {describe(ratings.summary())} It is in {output}.")
