"""`palate forget`."""

from typing import Annotated

from typer import Argument

from palate.cli import terminal
from palate.cli.lists import ModelFile


def forget(
    model: ModelFile,
    users: Annotated[list[str], Argument(metavar="USER...")],
    as_json: terminal.Json = False,
) -> None:
    """Erase users from a saved model, with all that it learned from them."""
    from palate.data.wording import counted, listed
    from palate.recommender import editing

    with editing(model) as rec:
        known = {user: rec.forget(user) for user in dict.fromkeys(users)}
        if any(known.values()):
            rec.refit()
    unknown = [user for user, was in known.items() if not was]
    if as_json:
        terminal.show_json({"forgotten": len(known) - len(unknown), "unknown": unknown})
    else:
        terminal.say(f"Erased {counted(len(known) - len(unknown), 'user')} from {model}.")
    if unknown:
        terminal.note(f"{listed(unknown)}: not in the model. Their older ratings will be kept out.")
