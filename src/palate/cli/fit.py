"""`palate fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from palate.cli import terminal
from palate.cli.evaluate import MODELS_HELP
from palate.cli.reading import Data, Items, Reading, catalog_for, is_backup, with_reading
from palate.errors import InputError

if TYPE_CHECKING:
    from palate.data import Catalog, Ratings
    from palate.recommender import Recommender

SPARK_HELP = "Fit taste or blend on Spark, such as local[*]. DATA may then be Parquet at a URL."
SHARDED_HELP = "With --spark, write a folder for palate.spark.load, and gather nothing here."


@with_reading
def fit(
    reading: Reading,
    data: Data,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    items: Items = None,
    model: Annotated[str, Option(metavar="NAME", help=MODELS_HELP)] = "taste",
    spark: Annotated[str | None, Option(metavar="MASTER", help=SPARK_HELP)] = None,
    sharded: Annotated[bool, Option("--sharded", help=SHARDED_HELP)] = False,
    as_json: terminal.Json = False,
) -> None:
    """Learn from ratings, and save the model."""
    from palate.data.output import check_writable
    from palate.evaluation.exhibits import describe
    from palate.models import resolve
    from palate.recommender import Recommender, model_file

    chosen = resolve(model)
    if sharded and spark is None:
        raise InputError("--sharded writes a model for Spark. Give --spark MASTER too.")
    if not sharded:
        check_writable(Path(output), inputs=[data, items])
        model_file.check_replaceable(Path(output))
    if spark is None:
        ratings, catalog = _read(reading, data, items)
        rec = Recommender(chosen, catalog).fit(ratings)
        if is_backup(data):
            rec.seen_many(Path(data, "seen.parquet"))
        _save(rec, output)
        summary = ratings.summary()
    else:
        summary = _fit_on_spark(spark, reading, data, items, model, output, sharded=sharded)
    if as_json:
        terminal.show_json({"model": chosen.name, "data": summary})
    else:
        terminal.say(f"{chosen.name} learned {describe(summary)} It is in {output}.")


def _read(reading: Reading, data: str, items: str | None) -> "tuple[Ratings, Catalog | None]":
    from palate.data import mismatch_note

    ratings, catalog = reading.ratings(data), catalog_for(data, items, reading)
    if catalog and (mismatch := mismatch_note(ratings, catalog)):
        terminal.note(mismatch)
    return ratings, catalog


def _save(rec: "Recommender", output: str) -> None:
    from palate.recommender.files import supersede

    if supersede(output, rec):
        terminal.note(
            f"They were erased from {output}. If these are other people with the same ids, delete "
            "that file and fit again."
        )


def _fit_on_spark(
    master: str,
    reading: Reading,
    data: str,
    items: str | None,
    model: str,
    output: str,
    *,
    sharded: bool,
) -> dict[str, Any]:
    from palate.spark import fitting, folder, session

    chosen, ratings = fitting.supported(model), None
    if session.is_for_spark(data):
        catalog, options = catalog_for(None, items, reading), asdict(reading)
        del options["sep"], options["encoding"]  # Parquet has no use for either.
    else:
        ratings, catalog = _read(reading, data, items)
        options = {"scale": ratings.scale}

    with session.session(master) as spark:
        if sharded:
            folder.check_free(spark, output)
        frame = (
            session.distributed(spark, ratings) if ratings else session.read_parquet(spark, data)
        )
        fitted = fitting.fit(frame, chosen, items=catalog, **options)
        if sharded:
            fitted.save(output)
        else:
            _save(fitted.to_recommender(), output)
    return fitted.summary
