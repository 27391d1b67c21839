"""`palate similar`."""

from typing import Annotated

from typer import Argument

from palate.cli import terminal
from palate.cli.lists import Among, Count, Exclude, Genres, ModelFile, filters, show_list


def similar(
    model: ModelFile,
    item: Annotated[str, Argument(metavar="ITEM", help="An id or a title.")],
    n: Count = 10,
    genres: Genres = None,
    among: Among = None,
    exclude: Exclude = None,
    as_json: terminal.Json = False,
) -> None:
    """List the items related to one."""
    from palate.recommender import load

    rec = load(model)
    item = rec.find(item)
    related = rec.similar(item, n, **filters(rec, genres, among, exclude))
    show_list(f"Like {rec.title(item) or item}", related, as_json=as_json)
