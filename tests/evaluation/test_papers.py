import pytest

import palate
from palate.data import find_items
from palate.evaluation.papers import reproduce
from palate.evaluation.papers.sweep import USER_WEIGHTS, sweep
from palate.models import Pearson, PearsonPlain
from tests.streams import random_rows


def test_the_sweep_equals_running_each_setting_alone():
    ratings = palate.read_ratings(random_rows(1500, users=25, items=50))
    weight = USER_WEIGHTS[-1]
    settings = [Pearson(weight, 0.1, 0.2, 5, 8), PearsonPlain(weight), Pearson(weight, 0, 0)]
    swept = [outcome.running_mae[-1, -1] for outcome in sweep(ratings, settings)]
    assert swept == pytest.approx([result.mae for result in palate.evaluate(ratings, settings)])


def test_movielens_100k_gives_the_reference_findings(shared):
    folder = shared / "data" / "ml-100k"
    first, second = reproduce(palate.read_ratings(folder), find_items(folder))

    rows = {row["model"]: row for row in first.figures["sweep"]}
    emptiest = rows["pearson(user_threshold=0.8, item_threshold=0.7)"]
    assert emptiest["mae_by_user_weight"]["0.9"] == pytest.approx(0.8268, abs=5e-4)
    assert emptiest["no_useful_user"] == pytest.approx(0.9978, abs=5e-4)
    assert rows["pearson"]["no_user"] == pytest.approx(0.34, abs=0.015)
    assert {claim.verdict for claim in first.claims[:2]} == {"holds for some settings only"}

    table = {(r["model"], r["cycles_by"], r["peeking"]): r["rmse"] for r in second.figures["table"]}
    assert table["itfa", "count", False] == pytest.approx(1.04, abs=0.02)
    assert table["itfa", "count", True] == pytest.approx(0.62, abs=0.02)
    assert {claim.verdict for claim in second.claims} == {"does not hold"}


def test_the_second_experiment_takes_the_users_asked_for():
    second = reproduce(*palate.simulate(3000), users=7)[1]
    assert "of 7 users" in second.tables[0].title
    assert second.claims[0].verdict == "not comparable"


def test_what_cannot_run_is_left_out_with_the_reason():
    first, second = reproduce(palate.simulate(500_000, users=500_000)[0], None)
    assert "GB" in first.notes[-1]
    assert list(first.charts[0].lines) == ["blend"]
    assert "needs genres" in second.notes[0]
