"""Opening, editing and replacing a saved recommender."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from palate.recommender import model_file
from palate.recommender.recommender import Recommender


def load(path: str | os.PathLike[str]) -> Recommender:
    """Open a file that `Recommender.save` wrote."""
    return Recommender.__new__(Recommender)._resume(*model_file.read(path))


@contextmanager
def editing(path: str | os.PathLike[str]) -> Iterator[Recommender]:
    """Load a model, and save it when the block succeeds. Other editors wait their turn."""
    with model_file.turn_at(path):
        recommender = load(path)
        yield recommender
        recommender.save(path)


def supersede(path: str | os.PathLike[str], fresh: Recommender) -> bool:
    """Save a newly fitted model in place of another, whose erasures go on applying.

    Say whether that took away any of its ratings.
    """
    with model_file.turn_at(path):
        fitted, erasures = len(fresh), model_file.erasures_in(path)
        fresh._erasures = erasures
        if erasures.times and any(map(erasures.covers, fresh.users())):
            fresh.fit(fresh.ratings())
        fresh.save(path)
    return len(fresh) < fitted
