"""The head beside plain NumPy, and what it learns from made-up ratings that the filter cannot."""

import numpy as np
import pytest

import palate
from palate.models.taste import head
from palate.models.taste.leanings import FAME
from palate.report import write_evaluation
from tests.streams import as_given, predictor_of, random_rows, stream

DAY = 86_400


def guess(predictor, user, item, time):
    return predictor.guess_all(predictor.look_up(as_given([(user, item, 3, time)])))["rating"][0]


def test_a_step_of_the_head_agrees_with_backpropagation_in_numpy():
    predictor = predictor_of("taste-online")
    stream(predictor, [*random_rows(600, users=60, items=8), ("ann", "1", 5, 2e9)])
    before, overall = predictor.state.head[0].copy(), predictor.state.overall[0].copy()
    stream(predictor, [("ann", "2", 1, 2e9 + 10)])
    after, thought = predictor.state.head[0], predictor.state.scratch[0]

    inputs = thought["inputs"]
    units = np.maximum(inputs @ before["weights"], 0)
    shift = units @ before["shift"] + inputs @ before["direct_shift"]
    error = (1 - overall["centre"]) / overall["spread"] - thought["total"] - shift
    step = error / np.sqrt(1 + after["steps"] / head.SETTLING)
    changes = {
        "weights": head.HIDDEN_RATE * step * np.outer(inputs, before["shift"] * (units > 0)),
        "shift": head.SHIFT_RATE * step * units,
        "direct_shift": head.SHIFT_RATE * step * inputs,
    }
    for name, change in changes.items():
        assert after[name] - before[name] == pytest.approx(change, abs=1e-6)


def test_a_leaning_follows_a_user_who_favours_famous_items():
    predictor = predictor_of("taste-online")
    crowd = [(f"user {n}", f"famous {k}", 2 + (n + k) % 3) for n in range(50) for k in range(10)]
    picks = [(kind, f"{kind} {k}") for k in range(10) for kind in ("famous", "obscure")]
    own = [
        (user, item, 5 if kind == favoured else 1)
        for user, favoured in (("fan", "famous"), ("snob", "obscure"))
        for kind, item in picks
    ]
    stream(predictor, [(*row, time) for time, row in enumerate(crowd + own)])
    fan, snob = (predictor.state.users[predictor.users.indices[name]] for name in ("fan", "snob"))
    assert fan["leaning"][FAME] > 0.5 > -0.5 > snob["leaning"][FAME]


def test_editions_of_one_product_are_found_from_who_rated_them():
    """Every other product has two editions, and a buyer's verdict on it is listed under both."""
    rng = np.random.default_rng(0)
    rows = [
        (user, f"{product} {edition}", rating, user * DAY)
        for user in range(2000)
        for product, rating in zip(rng.permutation(300)[:10], rng.integers(1, 6, 10), strict=True)
        for edition in ("ab" if product % 2 else "a")
    ]
    predictor = predictor_of("taste")
    stream(predictor, rows)
    stream(predictor, [("ann", "7 a", 5, now := 2000 * DAY), ("bob", "7 a", 1, now)])
    twin, other = (
        guess(predictor, "ann", item, now) - guess(predictor, "bob", item, now)
        for item in ("7 b", "9 b")
    )
    assert twin > other + 1


def test_a_stranger_is_expected_to_start_high_only_in_the_present():
    rng = np.random.default_rng(0)
    rows = [
        (user, item, rng.integers(1, 5) if place else 5, 10 * (10 * user + place))
        for user in range(1000)
        for place, item in enumerate(rng.choice(200, 10, replace=False))
    ]
    predictor = predictor_of("taste-online")
    stream(predictor, rows)
    now, later = (guess(predictor, "?", "7", rows[-1][3] + wait) for wait in (1, 100 * DAY))
    assert now > 4.5
    assert later == pytest.approx(np.mean([row[2] for row in rows]), abs=0.4)


def test_the_table_and_the_report_show_the_ranges_coverage(tmp_path):
    found = palate.evaluate(palate.simulate(4000)[0], "taste-online")
    write_evaluation(found, "simulated", tmp_path / "report.html")
    shown = f"{found['taste-online'].coverage:.1%}"
    assert shown in repr(found)
    assert shown in (tmp_path / "report.html").read_text(encoding="utf-8")
