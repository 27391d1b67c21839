"""Running one model under a protocol, and keeping what it predicted."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Flags, Floats, Stopwatch, Table, kernel
from palate.data import Catalog, Ratings
from palate.evaluation.splits import Split
from palate.models import Model
from palate.models.loops import LATE
from palate.models.predictor import Predictor
from palate.progress import task

MOST_KNOWN = 2**16 - 1


class Guesses(NamedTuple):
    """For each scored rating: the prediction, and what was known when it was made."""

    predicted: Floats
    covered: NDArray[np.int8]  # 1 if the range held the rating, 0 if not, −1 if there was none.
    known_user: NDArray[np.uint16]  # The user's ratings so far, up to `MOST_KNOWN`.
    cold_item: Flags


class Run(NamedTuple):
    label: str
    scored: Ratings
    guesses: Guesses
    seconds: float | None


def run_stream(model: Model[Any], ratings: Ratings, catalog: Catalog | None) -> Run:
    """Predict each rating, then learn it. Each pair's first rating is scored."""
    guesses, first = _blank(len(ratings)), np.empty(len(ratings), np.bool_)
    with task(model.label, len(ratings)) as advance, Stopwatch() as watch:
        predictor = Predictor(model, ratings.scale, catalog)
        for done in predictor.learn(predictor.admit(ratings), guess=True):
            _keep(done.guesses, ratings.values, done.start, guesses)
            first[done.start : done.stop] = done.outcomes >= LATE
            advance(done.stop - done.start)
    del predictor  # Its memory is better spent on the copies below.
    if not first.all():
        ratings, guesses = ratings.take(first), Guesses._make(column[first] for column in guesses)
    return Run(model.label, ratings, guesses, watch.seconds)


def run_hold_out(model: Model[Any], split: Split, catalog: Catalog | None) -> Run:
    """Learn the training ratings, then predict the others with no further learning."""
    with Stopwatch() as watch:
        run = run_fitted(fitted(model, split.train, catalog), split.test)
    return run._replace(seconds=watch.seconds)


def run_fitted(predictor: Predictor, test: Ratings) -> Run:
    guesses = _blank(len(test))
    _keep(predictor.guess_all(predictor.look_up(test)), test.values, 0, guesses)
    return Run(predictor.model.label, test, guesses, None)


def fitted(model: Model[Any], ratings: Ratings, catalog: Catalog | None) -> Predictor:
    predictor = Predictor(model, ratings.scale, catalog)
    with task(model.label, len(ratings)) as advance:
        for done in predictor.fit(predictor.admit(ratings)):
            advance(done.stop - done.start)
    return predictor


def _blank(rows: int) -> Guesses:
    return Guesses._make(np.empty(rows, kind) for kind in ("f8", "i1", "u2", "?"))


@kernel
def _keep(made: Table, ratings: Floats, start: int, kept: Guesses) -> None:
    for offset, guess in enumerate(made):
        row = start + offset
        kept.predicted[row] = guess.rating
        kept.covered[row] = -1 if np.isnan(guess.low) else guess.low <= ratings[row] <= guess.high
        kept.known_user[row] = min(guess.known_user, MOST_KNOWN)
        kept.cold_item[row] = guess.known_item == 0
