"""`palate recommend`."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from palate.cli import terminal
from palate.cli.lists import (
    Among,
    At,
    Count,
    Exclude,
    Genres,
    ModelFile,
    Output,
    filters,
    show_list,
)
from palate.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from palate.recommender import Recommender

ROWS_AT_ONCE = 200_000


def recommend(
    model: ModelFile,
    user: Annotated[str | None, Argument(metavar="USER")] = None,
    n: Count = 10,
    offset: Annotated[int, Option(metavar="N", min=0, help="How many to skip.")] = 0,
    by: Annotated[str, Option(metavar="ORDER", help="next, rating, trending or popular.")] = "next",
    genres: Genres = None,
    among: Among = None,
    exclude: Exclude = None,
    history: Annotated[
        str | None,
        Option(metavar="FILE", help="Your IMDb or Letterboxd export, or titles with ratings."),
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Write a list for every user.")] = False,
    output: Output = None,
    at: At = None,
    as_json: terminal.Json = False,
) -> None:
    """List what a user should try next."""
    from palate.data.output import check_writable, write_table
    from palate.recommender import load

    if (user is not None) + (history is not None) + everyone != 1 or everyone != bool(output):
        raise InputError("Give one of these: a USER, --history FILE, or --all with -o FILE.")
    check_writable(output, inputs=[model])
    rec = load(model)
    wishes: dict[str, Any] = {"offset": offset, "by": by, "at": at}
    wishes |= filters(rec, genres, among, exclude)
    if output:
        write_table(_all_lists(rec, n, wishes), output)
        terminal.note(f"Wrote the lists of {len(rec.users()):,} users to {output}.")
    elif history is not None:
        guest = rec.match(history)
        terminal.note(f"Matched {len(guest.items):,} of your ratings.", *guest.notes)
        show_list("For you", rec.recommend(n=n, history=guest, **wishes), as_json=as_json)
    else:
        if rec.ratings(user).is_empty():
            if os.path.isfile(str(user)):  # noqa: PTH113 (Path raises for a name that is too long.)
                raise InputError(f"{user} is a file, and not a user. Try --history {user}")
            terminal.note(f"{user} has no ratings yet.")
        show_list(f"For {user}", rec.recommend(user, n, **wishes), as_json=as_json)


def _all_lists(rec: "Recommender", n: int, wishes: dict[str, Any]) -> Iterator["pl.DataFrame"]:
    from palate.progress import task

    users, size = rec.users(), max(ROWS_AT_ONCE // max(n, 1), 1)
    with task("Recommending", len(users)) as advance:
        for start in range(0, max(len(users), 1), size):
            yield rec.recommend_many(users[start : start + size], n, **wishes)
            advance(size)
