"""The arguments and options of every command that reads ratings."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from palate.cli import terminal
from palate.cli.extras import needing_extra

if TYPE_CHECKING:
    from palate.data import Catalog, Ratings

DATA_HELP = (
    "A file of ratings, a MovieLens-style folder or zip, a name such as ml-100k to download, or - "
    "for standard input."
)
Data = Annotated[str, typer.Argument(metavar="DATA", help=DATA_HELP)]
Items = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Titles and genres. By default, the file beside DATA."),
]


def _option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Reading the ratings")


def _column(plural: str, more: str = "") -> Any:
    return _option(f"The column of {plural}, by name or position from 1.{more}", metavar="COLUMN")


@dataclass(frozen=True)
class Reading:
    """What a user may state about a file, where Palate would otherwise work it out."""

    scale: Annotated[
        tuple[float, float] | None, _option("The lowest and highest rating.", metavar="LOW HIGH")
    ] = None
    user_col: Annotated[str | None, _column("users")] = None
    item_col: Annotated[str | None, _column("items")] = None
    rating_col: Annotated[str | None, _column("ratings")] = None
    time_col: Annotated[str | None, _column("times", " none ignores times.")] = None
    sep: Annotated[str | None, _option("What separates the columns, such as ; or tab.")] = None
    date_format: Annotated[
        str | None, _option("dmy, mdy, ymd, or a pattern such as %d/%m/%Y.", metavar="FORMAT")
    ] = None
    encoding: Annotated[str | None, _option("Such as cp1251.", metavar="NAME")] = None
    skip_bad_rows: Annotated[
        bool, _option("Leave out bad rows, and count them.", "--skip-bad-rows")
    ] = False

    def ratings(self, source: str) -> "Ratings":
        """Read ratings with these options, and show the notes."""
        from palate.data import read_ratings

        if is_backup(source):
            with needing_extra():
                from palate.store.backup import ratings_in
            return read_ratings(ratings_in(Path(source)), scale=self.scale)
        ratings = read_ratings(source, **asdict(self))
        terminal.note(*ratings.notes)
        return ratings


def is_backup(source: str) -> bool:
    """Whether it is a folder that `palate export` wrote."""
    return os.path.isfile(Path(source, "palate.json"))  # noqa: PTH113 (pathlib raises on a long name)


def catalog_for(
    data: str | None, items: str | None, reading: Reading | None = None
) -> "Catalog | None":
    """Read `--items`, or else the items file that belongs with DATA, and show the notes."""
    from palate.data import find_items, read_items

    if data and not items and is_backup(data):
        with needing_extra():
            from palate.store.backup import read_backup
        return read_backup(Path(data)).catalog
    reading = reading or Reading()
    options: dict[str, Any] = {"encoding": reading.encoding, "skip_bad_rows": reading.skip_bad_rows}
    catalog = read_items(items, **options) if items else find_items(data, **options)
    terminal.note(*catalog.notes if catalog else ())
    return catalog


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each field of its `reading` parameter."""
    own, options = inspect.signature(command).parameters, inspect.signature(Reading).parameters

    @functools.wraps(command)
    def run(**given: Any) -> None:
        reading = Reading(**{name: given.pop(name) for name in options})
        command(reading=reading, **given)

    parameters = [value for name, value in {**own, **options}.items() if name != "reading"]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
