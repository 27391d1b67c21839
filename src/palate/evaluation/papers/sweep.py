"""The former method under many constants at once. They all share one set of running sums."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from palate.compiled import Floats, Table, kernel, record, step, wide
from palate.data import Ratings
from palate.evaluation.metrics import stretch_edges
from palate.history import History
from palate.history.entries import ABSENT, position_of
from palate.models import Pearson, PearsonPlain
from palate.models.loops import Batch, clipped, rate
from palate.models.pearson.model import (
    Side,
    State,
    combined,
    from_similar_items,
    from_similar_users,
    similarity,
)
from palate.models.predictor import Predictor
from palate.progress import task

USER_WEIGHTS = (0.5, 0.7, 0.9)
SAMPLES = 5000  # Looking for any neighbour at all visits every user, so it is done this often.

TALLY = record(
    scored="f8",
    absolute=("f8", len(USER_WEIGHTS)),
    no_useful_user="f8",
    no_useful_item="f8",
    sampled="f8",
    no_user="f8",
    no_item="f8",
)


class Outcome(NamedTuple):
    """One setting's results. A useful neighbour is one that has the rating that Eq. 5 needs."""

    model: Pearson | PearsonPlain
    running_mae: Floats  # Stretches × `USER_WEIGHTS`.
    no_useful_user: float
    no_useful_item: float
    no_user: float
    no_item: float


def sweep(ratings: Ratings, settings: Sequence[Pearson | PearsonPlain]) -> list[Outcome]:
    predictor = Predictor(Pearson(), ratings.scale)
    batch = predictor.admit(ratings)
    states = tuple(_sharing(predictor.state, model.start(predictor.history)) for model in settings)
    edges = stretch_edges(len(ratings))
    tallies = np.zeros((len(edges) - 1, len(settings)), TALLY)
    sampled = np.arange(len(ratings)) % -(-len(ratings) // SAMPLES) == 0
    with task("pearson, other constants", len(ratings)) as advance:
        for stretch, start, stop in zip(tallies, edges, edges[1:], strict=False):
            _sweep(states, predictor.history, batch.rows(start, stop), sampled[start:stop], stretch)
            advance(stop - start)
    return [_outcome(model, tallies[:, index]) for index, model in enumerate(settings)]


def _sharing(learned: State, setting: State) -> State:
    return setting._replace(
        users=setting.users._replace(pairs=learned.users.pairs),
        items=setting.items._replace(pairs=learned.items.pairs),
        raters=learned.raters,
    )


def _outcome(model: Pearson | PearsonPlain, tallies: Table) -> Outcome:
    scored, sampled = tallies["scored"].cumsum(), tallies["sampled"].sum()
    return Outcome(
        model,
        tallies["absolute"].cumsum(axis=0) / scored[:, None],
        tallies["no_useful_user"].sum() / scored[-1],
        tallies["no_useful_item"].sum() / scored[-1],
        tallies["no_user"].sum() / sampled,
        tallies["no_item"].sum() / sampled,
    )


@kernel
def _sweep(
    states: tuple[State, ...], history: History, batch: Batch, sampled: Table, tallies: Table
) -> None:
    for row, rating in enumerate(batch.ratings):
        user, item = wide(batch.users[row]), wide(batch.items[row])
        for index in range(len(states) if position_of(history, user, item) == ABSENT else 0):
            state, tally = states[index], tallies[index]
            by_users, useful_user = from_similar_users(state, history, user, item)
            by_items, useful_item = from_similar_items(state, history, user, item)
            for column, weight in enumerate(USER_WEIGHTS):
                predicted = clipped(history, combined(weight, by_users, by_items))
                tally.absolute[column] += abs(predicted - rating)
            tally.scored += 1
            tally.no_useful_user += not useful_user
            tally.no_useful_item += not useful_item
            if sampled[row]:
                tally.sampled += 1
                tally.no_user += _is_alone(state.users, history, history.users, user)
                tally.no_item += _is_alone(state.items, history, history.items, item)
        rate(states[0], history, False, user, item, rating, batch.times[row])


@step
def _is_alone(side: Side, history: History, tallies: Table, member: int) -> bool:
    for other in range(len(tallies)):
        if similarity(side, history, tallies, member, other):
            return False
    return True
