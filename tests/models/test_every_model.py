"""The promises that every model in the registry keeps."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings

import palate
from palate.models import MODELS, resolve
from palate.models.predictor import Predictor
from tests.streams import ITEMS, SCALE, STREAMS, USERS, as_given, predictor_of, stream

pytestmark = pytest.mark.parametrize("name", MODELS)
EVERY_PAIR = as_given([(user, item, 3, 20) for user in [*USERS, "?"] for item in [*ITEMS, "?"]])


def guesses(predictor):
    return predictor.guess_all(predictor.look_up(EVERY_PAIR))


def assert_same(a, b):
    for field in a.dtype.names:
        np.testing.assert_array_equal(a[field], b[field])


def contents(state):
    """Every byte of a state, working memory aside."""
    if isinstance(state, tuple):
        return [contents(part) for name, part in state._asdict().items() if name != "scratch"]
    return np.asarray(state).tobytes()


@settings(max_examples=25)
@given(rows=STREAMS)
def test_a_batch_equals_one_at_a_time(name, rows):
    whole, singly = predictor_of(name), predictor_of(name)
    assert_same(stream(whole, rows), np.concatenate([stream(singly, [row]) for row in rows]))
    assert_same(guesses(whole), guesses(singly))


@settings(max_examples=25)
@given(rows=STREAMS)
def test_predicting_changes_nothing(name, rows):
    asked, silent = predictor_of(name), predictor_of(name)
    stream(asked, rows)
    list(silent.learn(silent.admit(as_given(rows))))
    before = contents(asked.state), contents(asked.history), copy.copy(asked.users.names)
    assert_same(guesses(asked), guesses(silent))
    assert (contents(asked.state), contents(asked.history), asked.users.names) == before


def test_later_ratings_never_reach_an_earlier_prediction(name):
    ratings, items = palate.simulate(9000, seed=1)
    other, _ = palate.simulate(12_000, users=400, items=900, seed=2)
    rows = list(ratings.to_frame().with_columns(time=ratings.times).iter_rows())
    shared = 7000  # Past the first refits.
    future = [(*row[:3], 2e9 + n) for n, row in enumerate(other.to_frame().iter_rows())]

    def predictions(rows):
        return stream(Predictor(resolve(name), SCALE, items), rows)[:shared]

    assert_same(predictions(rows), predictions(rows[:shared] + future))


@pytest.mark.parametrize(
    "rows",
    [[], [("a", "1", 4, 0)], [(user, item, 4, 0) for user in USERS for item in ITEMS]],
    ids=["empty", "one rating", "all equal"],
)
def test_degenerate_data_gives_predictions_on_the_scale(name, rows):
    predictor = predictor_of(name)
    list(predictor.fit(predictor.admit(as_given(rows))))
    predicted = guesses(predictor)["rating"]
    assert np.all((SCALE.low <= predicted) & (predicted <= SCALE.high))
    if len(rows) > 1:
        assert predicted == pytest.approx(4, abs=0.35)


def test_with_no_ratings_the_prediction_is_the_middle_of_the_scale(name):
    assert guesses(predictor_of(name))["rating"] == pytest.approx(2.75)
