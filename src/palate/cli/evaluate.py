"""`palate evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from palate.cli import terminal
from palate.cli.reading import Data, Items, Reading, catalog_for, with_reading

MODELS_HELP = "taste, taste-online, blend, pearson, pearson-plain, timefly, itfa, bias or mean."
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write the results as a page.")]


@with_reading
def evaluate(
    reading: Reading,
    data: Data,
    items: Items = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{MODELS_HELP} Repeat it to compare them.")
    ] = None,
    protocol: Annotated[
        str | None,
        Option(metavar="NAME", help="stream (the default), time, per-user, random or next."),
    ] = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Learn all of DATA, and score these ratings.")
    ] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each prediction, as CSV or Parquet.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="FILE", help="Score another system's predictions too.")
    ] = None,
    report: Report = None,
    seed: Annotated[int, Option(metavar="N", help="For the random split and the intervals.")] = 0,
    as_json: terminal.Json = False,
) -> None:
    """Compare models on the same ratings."""
    from palate.data.output import check_writable, write_table
    from palate.evaluation import comparison
    from palate.evaluation.exhibits import describe
    from palate.models import resolve

    models = [resolve(name) for name in model or comparison.DEFAULT_MODELS]
    check_writable(predictions, report, inputs=[data, items, test, against])
    found = comparison.evaluate(
        reading.ratings(data),
        models,
        items=catalog_for(data, items, reading),
        protocol=protocol,
        test=reading.ratings(test) if test else None,
        against=against,
        seed=seed,
    )
    if predictions:
        write_table(found.predictions(), predictions)
    if report:
        from palate.report import write_evaluation

        write_evaluation(found, Path(data).name, report)
    if as_json:
        terminal.show_json(found.to_dict())
    else:
        terminal.say(describe(found.data))
        terminal.show(*found.sheets())
    terminal.note(*found.notes)
