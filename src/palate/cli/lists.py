"""What the commands that work on a saved model share: their arguments, and showing a list."""

from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from palate.cli import terminal

if TYPE_CHECKING:
    from palate.evaluation.exhibits import Sheet
    from palate.recommender import Recommendation, Recommender

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that palate fit wrote.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Where to write CSV or Parquet, or -."),
]
Count = Annotated[int, Option("-n", metavar="N", min=0, help="How many items to list.")]
Genres = Annotated[
    list[str] | None, Option("--genre", metavar="NAME", help="Only items of any of these genres.")
]
Among = Annotated[list[str] | None, Option(metavar="ITEM", help="Only these items.")]
Exclude = Annotated[list[str] | None, Option(metavar="ITEM", help="Not these items.")]
At = Annotated[str | None, Option(metavar="TIME", help="When it is asked. By default, now.")]


def filters(
    rec: "Recommender", genres: list[str] | None, among: list[str] | None, exclude: list[str] | None
) -> dict[str, list[str] | None]:
    """The filters, with titles turned into ids. A genre that no item has is taken for a slip."""
    from palate.data.wording import listed, quoted
    from palate.errors import InputError

    for genre in genres or ():
        known = rec.catalog.genres
        if genre.casefold() not in map(str.casefold, known):
            near = get_close_matches(genre, known, cutoff=0.5)
            advice = f"Try {listed(near or known)}." if known else "Give genres with --items FILE."
            raise InputError(f"No item has the genre {quoted(genre)}. {advice}")
    return {
        "genres": genres or None,
        "among": list(map(rec.find, among)) if among else None,
        "exclude": list(map(rec.find, exclude)) if exclude else None,
    }


def show_list(title: str, items: list["Recommendation"], *, as_json: bool) -> None:
    if as_json:
        terminal.show_json({"items": [item._asdict() for item in items]})
    elif items:
        terminal.show(list_sheet(title, items))
    else:
        terminal.note("No item qualifies.")


def list_sheet(title: str, items: list["Recommendation"]) -> "Sheet":
    from palate.evaluation.exhibits import Sheet

    sheet = Sheet(title)
    sheet.add("Item", [found.item for found in items])
    if any(found.title for found in items):
        sheet.add("Title", [found.title for found in items])
    sheet.add("Predicted", [found.rating for found in items], ".1f")
    if items and items[0].low is not None:
        sheet.add("80% range", [f"{found.low:.1f} to {found.high:.1f}" for found in items], "")
    sheet.add("Because", [found.because for found in items])
    return sheet
