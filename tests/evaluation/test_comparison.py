import polars as pl
import pytest

import palate
from palate import InputError
from palate.data.output import write_table
from palate.models import Bias
from tests.streams import random_rows

ROWS = random_rows(900, users=30, items=40)


@pytest.fixture(scope="module")
def found():
    return palate.evaluate(ROWS, ["blend", "mean"])


def errors(rows):
    error = pl.col("predicted") - pl.col("rating")
    return rows.agg(mae=error.abs().mean(), rmse=error.pow(2).mean().sqrt())


def test_the_stream_scores_each_pairs_first_rating_only():
    rows = [("a", "x", 1, 1), ("a", "x", 5, 2), ("b", "x", 4, 3)]
    (scored,) = palate.evaluate(rows, "mean").predictions()
    assert scored.select("user", "rating", "predicted").rows() == [("a", 1, 3), ("b", 4, 5)]


def test_every_figure_follows_from_the_predictions(found):
    result, rows = found["blend"], next(found.predictions())

    def pooled(rows):
        return pytest.approx((len(rows), *errors(rows.group_by("model")).row(0)[1:]))

    assert (result.n, result.mae, result.rmse) == pooled(rows)
    for cold, column in ((result.cold_users, "user"), (result.cold_items, "item")):
        assert (cold.n, cold.mae, cold.rmse) == pooled(rows.unique(column, keep="first"))
    by_user = errors(rows.group_by("user")).mean().row(0)[1:]
    assert (result.mae_by_user, result.rmse_by_user) == pytest.approx(by_user)
    assert result.curve[-1].rmse == pytest.approx(result.rmse)
    assert result.coverage is None


def test_an_interval_tells_a_real_difference_from_noise():
    ratings, _ = palate.simulate(20_000)
    models = ["mean", Bias(user_shrinkage=5.5, item_shrinkage=4.5), "bias"]
    best, near, far = sorted(palate.evaluate(ratings, models), key=lambda result: result.rmse)
    assert best.rmse_difference.value == 0
    assert far.rmse_difference.value == pytest.approx(far.rmse - best.rmse)
    assert 0 < far.rmse_difference.low < far.rmse_difference.value < far.rmse_difference.high
    assert near.rmse_difference.high - near.rmse_difference.low < 0.002  # The draws are paired.


def test_a_test_file_is_scored_without_being_learned():
    train, test = [("a", "x", 2), ("b", "x", 4)], [("a", "y", 5), ("c", "y", 5), ("a", "x", 1)]
    found = palate.evaluate(train, "mean", test=test)
    assert next(found.predictions())["predicted"].to_list() == [3, 3, 3]
    assert "1 of the 3 test ratings" in found.notes[0]
    assert "Most scored ratings (67%) are cold" in found.notes[-1]


def test_another_systems_predictions_are_lined_up_by_pair(found, tmp_path):
    theirs = next(found.predictions()).drop("model", "time").reverse()
    write_table([theirs], tmp_path / "theirs.csv")
    again = palate.evaluate(ROWS, "mean", against=tmp_path / "theirs.csv")
    assert again["theirs.csv"].rmse == pytest.approx(found["blend"].rmse)


def test_predictions_written_for_a_spreadsheet_can_be_scored_again(tmp_path):
    rows = [("=a", "@x", 1, 1), ("=a", "y", 4, 2), ("b", "@x", 5, 3)]
    write_table(palate.evaluate(rows, ["mean", "blend"]).predictions(), tmp_path / "p.csv")
    again = palate.evaluate(rows, "blend", against=tmp_path / "p.csv")
    assert [row.model for row in again] == ["blend", "mean (p.csv)", "blend (p.csv)"]
    assert again[2].rmse == again[0].rmse


@pytest.mark.parametrize("fault", ["no prediction", "two different predictions"])
def test_another_system_must_predict_each_row_once(found, fault):
    rows = next(found.predictions())
    theirs = (
        rows[1:] if fault == "no prediction" else rows.vstack(rows[:1].with_columns(predicted=9.0))
    )
    with pytest.raises(InputError, match=f"{fault} for 1 of"):
        palate.evaluate(ROWS, "mean", against=theirs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "leave-one-out"}, "no protocol"),
        ({"protocol": "time", "test": ROWS}, "not both"),
        ({"protocol": "per-user"}, "no rating to score"),
        ({"models": []}, "at least one model"),
        ({"models": ["mean", "itfa"]}, "compares genres"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(options, message):
    with pytest.raises(InputError, match=message):
        palate.evaluate([("a", "x", 3)], **options)


def test_results_come_as_a_frame_and_as_text(found):
    assert found.to_frame().select("model", "cold_users_n").rows() == [("blend", 30), ("mean", 30)]
    assert f"{found['blend'].rmse:.4f}" in repr(found)


@pytest.mark.parametrize(
    ("rows", "options", "note"),
    [
        ([row[:3] for row in ROWS * 5], {"protocol": "time"}, "no times"),
        (ROWS, {"test": [("a", "new", 10)]}, "outside the others' scale"),
        (ROWS, {"against": ROWS}, "the true ratings themselves"),
    ],
)
def test_a_note_warns_of_figures_that_mean_little(rows, options, note):
    assert any(note in text for text in palate.evaluate(rows, "mean", **options).notes)
