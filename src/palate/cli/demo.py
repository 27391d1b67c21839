"""`palate demo`."""

from typing import TYPE_CHECKING

from palate.cli import terminal
from palate.cli.lists import list_sheet

if TYPE_CHECKING:
    from palate.recommender import Recommender

MODELS = ("taste", "blend", "itfa")
NEWCOMER, LIST_LENGTH = "you", 4


def demo() -> None:
    """See Palate at work on simulated ratings. It needs no files and no network."""
    from palate.data.simulator import simulate
    from palate.evaluation import evaluate
    from palate.evaluation.exhibits import describe
    from palate.recommender import Recommender

    terminal.say("This demo runs on simulated data: the people and the films are invented.")
    ratings, items = simulate()
    terminal.say(describe(ratings.summary()))
    terminal.say("Each model predicts every rating from those before it, and then learns it.")
    terminal.show(evaluate(ratings, MODELS, items=items).sheets()[0])

    rec = Recommender(items=items).fit(ratings)
    _show_list(rec, "A new user arrives, and gets a general list")
    for genre, stars in (("Sci-Fi", 5), ("Animation", 5)):
        liked = rec.recommend(NEWCOMER, 2, genres=genre, by="popular")
        for film in liked:
            rec.rate(NEWCOMER, film.item, stars)
        _show_list(
            rec, f"They give {stars} stars to two {genre} films, and the list follows at once"
        )

    terminal.say("\nFor real data, give a file of your own, or let Palate download MovieLens:\n")
    terminal.say("    palate evaluate ml-100k " + " ".join(f"--model {name}" for name in MODELS))


def _show_list(rec: "Recommender", title: str) -> None:
    terminal.show(list_sheet(title, rec.recommend(NEWCOMER, LIST_LENGTH)))
