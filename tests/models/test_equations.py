import pytest
from hypothesis import given

from palate.models import Bias, Blend, Itfa, Mean, Pearson, PearsonPlain, TimeFly
from palate.models.blend import SEATS
from tests.models import literal
from tests.streams import STREAMS, Ledger, predictor_of, random_rows, stream

MODELS = [
    Mean(),
    Bias(),
    Bias(user_shrinkage=1, item_shrinkage=20),
    Blend(),
    Pearson(user_threshold=0, item_threshold=0),
    Pearson(user_weight=0.5, user_overlap=3, item_overlap=2),
    PearsonPlain(),
    TimeFly(),
    TimeFly(cycles_by="time"),
    Itfa(),
    Itfa(cycles_by="time"),
]


def assert_agrees(model, rows):
    ledger, expected = Ledger(), []
    for row in rows:
        expected.append(literal.predict(model, ledger, *row[:2]))
        ledger.rate(*row)
    assert stream(predictor_of(model), rows)["rating"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.label)
@given(rows=STREAMS)
def test_a_kernel_agrees_with_its_equations_through_ties_corrections_and_late_ratings(model, rows):
    assert_agrees(model, rows)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.label)
def test_a_kernel_agrees_with_its_equations_on_a_dense_stream(model):
    assert_agrees(model, random_rows(300, users=10, items=14))


def test_blend_stays_exact_when_users_outnumber_its_seats():
    assert_agrees(Blend(), random_rows(700, users=2 * SEATS, items=8))


@pytest.mark.parametrize("model", [Itfa(), Itfa(cycles_by="time")], ids=["count", "time"])
def test_untimed_ratings_fall_into_cycles_by_count(model):
    rows = [(*row[:3], float("nan")) for row in random_rows(150, users=4, items=8)]
    ledger, expected = Ledger(), []
    for row in rows:
        expected.append(literal.predict(Itfa(), ledger, *row[:2]))
        ledger.rate(*row)
    assert stream(predictor_of(model), rows)["rating"] == pytest.approx(expected, abs=1e-9)
