"""`palate predict`."""

import re
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from palate.cli import terminal
from palate.cli.lists import At, ModelFile, Output
from palate.errors import InputError

if TYPE_CHECKING:
    from palate.recommender import Explanation, Recommender

BASIS_NOTES = {
    "both": "",
    "user": "The item has no ratings yet.",
    "item": "The user has no ratings yet.",
    "neither": "Neither the user nor the item has ratings yet.",
}


def predict(
    model: ModelFile,
    user: Annotated[str | None, Argument(metavar="USER")] = None,
    item: Annotated[str | None, Argument(metavar="ITEM", help="An id or a title.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show the prediction's parts.")] = False,
    pairs: Annotated[
        str | None, Option(metavar="FILE", help="Predict each of these users and items.")
    ] = None,
    output: Output = None,
    at: At = None,
    as_json: terminal.Json = False,
) -> None:
    """Predict how a user would rate an item."""
    from palate.data.output import check_writable, write_table
    from palate.recommender import load

    if pairs and output and user is None:
        check_writable(output, inputs=[model, pairs])
        table = load(model).predict_many(pairs, at)
        write_table([table], output)
        terminal.note(f"Wrote {len(table):,} predictions to {output}.")
        return
    if user is None or item is None or pairs or output:
        raise InputError("Give a USER and an ITEM, or else --pairs FILE and -o FILE.")

    rec = load(model)
    item = _meant(rec, item)
    found = rec.explain(user, item, at)
    if as_json:
        terminal.show_json((found if explain else rec.predict(user, item, at))._asdict())
    else:
        _show(f"{user} would rate {rec.title(item) or item}", found, explain=explain)


def _meant(rec: "Recommender", text: str) -> str:
    """The item's id. Text with digits and no spaces, or like no title, is a new item's id."""
    try:
        return rec.find(text)
    except InputError:
        if re.fullmatch(r"\S*\d\S*", text) or not rec.search(text, 1):
            return text
        raise


def _show(subject: str, found: "Explanation", *, explain: bool) -> None:
    from palate.evaluation.exhibits import Sheet

    span = "" if found.low is None else f" (80% range: {found.low:.1f} to {found.high:.1f})"
    terminal.say(f"{subject} {found.rating:.2f}{span}. {BASIS_NOTES[found.basis]}".rstrip())
    if explain:
        sheet = Sheet("How that adds up")
        sheet.add("Part", found.parts)
        sheet.add("Adds", found.parts.values(), "+z.2f")
        terminal.show(sheet)
