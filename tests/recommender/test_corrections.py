import copy
import math
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import palate
from palate import InputError
from tests.recommender.observing import LATER, behaviour, saved_bytes


def more_ratings(count=400):
    frame = palate.simulate(count, users=200, items=350, seed=9)[0].to_frame()
    return frame.with_columns(time=1.75e9 + 40.0 * pl.int_range(pl.len()))


def test_views_one_at_a_time_equal_a_batch(rec):
    views = [(f"u{n % 7}", str(1 + n * n % 311), 1.75e9 + n) for n in range(1200)]
    batched = copy.deepcopy(rec)
    batched.seen_many(views)
    for view in views:
        rec.seen(*view)
    assert rec.recommend_many(at=LATER).equals(batched.recommend_many(at=LATER))


def test_a_batch_equals_one_rating_at_a_time(any_rec):
    singly = copy.deepcopy(any_rec)
    any_rec.learn(more_ratings())
    for row in more_ratings().rows():
        singly.rate(*row)
    assert behaviour(singly) == behaviour(any_rec)


def test_refits_fall_at_the_same_points_however_ratings_are_batched():
    ratings, items = palate.simulate(9000)
    whole, pieces = (palate.Recommender(items=items) for _ in range(2))
    whole.learn(ratings)
    for start in range(0, 9000, 1250):
        pieces.learn(ratings.take(slice(start, start + 1250)))
    assert behaviour(pieces) == behaviour(whole)


def test_rate_never_refits_but_says_when_one_is_due(rec):
    for row in more_ratings(2000).rows():
        rec.rate(*row)
    assert rec.refit_due
    assert not rec.refit().refit_due


@pytest.mark.parametrize("timed", [True, False])
def test_learning_the_same_ratings_twice_changes_nothing(any_rec, timed):
    rows = [*more_ratings().rows(), ("1", "9", 1, 1.76e9), ("1", "9", 5, 1.77e9)]
    rows = rows if timed else [row[:3] for row in rows]
    before = behaviour(any_rec.learn(rows))
    assert behaviour(any_rec.learn(rows)) == before


def test_repeating_a_call_changes_nothing(any_rec):
    def calls():
        any_rec.rate("ann", "3", 5, at=1.75e9)
        any_rec.seen("ann", "4", at=1.75e9)
        any_rec.unrate("ann", "never rated")
        return behaviour(any_rec), len(any_rec)

    assert calls() == calls()


def test_unrating_undoes_the_ratings_effect_on_the_user_at_once(rec):
    rec.rate("ann", "1", 4, at=LATER)
    before = rec.predict("ann", "50", LATER).rating
    for item in range(2, 12):
        rec.rate("ann", item, 1, at=LATER)
    assert rec.predict("ann", "50", LATER).rating < before - 1
    assert all([rec.unrate("ann", item) for item in range(2, 12)])  # noqa: C419
    assert rec.predict("ann", "50", LATER).rating == pytest.approx(before, abs=0.3)
    assert len(rec.recommend("ann", 999)) == len(rec.catalog) - 1


def test_after_the_refit_a_forgotten_user_might_never_have_been(any_rec):
    others = any_rec.ratings().filter(pl.col("user") != "2")
    never = palate.Recommender(any_rec.model, any_rec.catalog).fit(others)
    any_rec.seen("2", "something private")
    assert any_rec.forget("2")
    assert behaviour(any_rec, ["2"]) == behaviour(any_rec, ["nobody"])
    assert any_rec.refit_due
    assert behaviour(any_rec.refit()) == behaviour(never)
    assert "something private" not in str(any_rec.recommend("1", 999))


def test_a_refit_after_a_removal_keeps_everyone_elses_views(rec):
    rec.seen_many([("ann", "3", 1.75e9), ("ann", "4", 1.76e9)])
    rec.forget("2")
    listed = rec.refit().recommend("ann", 999)
    assert len(listed) == len(rec.catalog) - 2
    assert listed[0].because.startswith("you chose")


def test_a_saved_file_does_not_hold_a_forgotten_id(rec, tmp_path):
    secret = "someone-who-asked-to-be-erased"
    rec.learn([(secret, "1", 5)]).save(tmp_path / "before")
    rec.forget(secret)
    rec.save(tmp_path / "after")
    assert [secret.encode() in (tmp_path / n).read_bytes() for n in ("before", "after")] == [
        True,
        False,
    ]


def test_an_old_export_does_not_bring_a_forgotten_user_back(rec, tmp_path):
    export = rec.ratings()
    rec.forget("2")
    rec.save(tmp_path / "model")
    rec = palate.load(tmp_path / "model")
    rec.learn(export).learn(export.drop("time")).seen_many(export.select("user", "item"))
    rec.rate("2", "1", 5, at=1.6e9)
    assert "2" not in rec.users()
    assert "2" not in rec.fit(export).users()
    rec.rate("2", "1", 5)
    assert len(rec.ratings("2")) == 1


@pytest.mark.parametrize(
    "bad", [("c", "1", 6), ("c", "1", math.nan), ("c", "1", "four"), (None, "1", 3)]
)
def test_one_bad_row_refuses_the_batch_and_changes_nothing(rec, bad):
    before = saved_bytes(rec)
    with pytest.raises(InputError):
        rec.learn([("a", "1", 3), bad, ("b", "2", 3)])
    with pytest.raises(InputError):
        rec.rate(*bad)
    assert saved_bytes(rec) == before


def test_the_first_fit_fixes_the_scale():
    rec = palate.Recommender("mean").fit([("a", "x", 0), ("a", "y", 10)]).fit([("b", "x", 3)])
    assert (rec.scale, len(rec)) == ((0, 10), 1)
    with pytest.raises(InputError, match=r"scale=\(0, 11\)"):
        rec.rate("a", "z", 11)


def test_new_genres_reach_a_model_that_counts_them():
    ratings, items = palate.simulate(2000)
    changes = palate.read_items(pl.DataFrame({"item": range(1, 90), "genres": "Opera|Drama"}))
    late = palate.Recommender("itfa", items).fit(ratings)
    late.update_items(changes)
    early = palate.Recommender("itfa", items.updated(changes)).fit(ratings)
    assert_frame_equal(*(rec.predict_many(ratings.to_frame()) for rec in (late, early)))


def test_threads_that_rate_and_ask_at_once_lose_no_rating(rec):
    def work(thread):
        for n in range(300):
            rec.rate(f"thread {thread}-{n % 40}", f"item {n}", 1 + n % 5)
            assert len(rec.recommend(f"thread {thread}-{n % 40}")) == 10
            if n % 100 == thread:
                rec.learn([(f"batch {thread}-{n}", "1", 3)]).recommend_many(["1"])

    before = len(rec)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(rec) == before + 4 * 303


def test_a_rating_made_now_replaces_one_from_a_fast_clock(rec):
    rec.rate("ann", "3", 5, at="2207-01-01")
    rec.rate("ann", "3", 1)
    assert rec.ratings("ann")["rating"].to_list() == [1]


def test_refit_can_widen_the_scale_and_keeps_all_else(rec):
    rec.learn([("ann", "3", 4)]).seen("ann", "4")
    rec.forget("1")
    ratings, views = rec.ratings(), rec.views()
    with pytest.raises(InputError, match="outside the scale"):
        rec.refit(scale=(2, 10))
    assert_frame_equal(rec.refit(scale=(0, 10)).ratings(), ratings, check_row_order=False)
    assert_frame_equal(rec.views(), views)
    rec.learn([("ann", "5", 10), ("1", "5", 10)])
    assert len(rec) == len(ratings) + 1


def test_rows_of_erased_users_are_not_left_out_silently(rec, caplog):
    rec.forget("1")
    rec.learn([("1", "3", 4), ("1", "4", 4)])
    assert "Left out 2 rows of erased users" in caplog.text


def test_a_change_to_an_item_is_never_lost_or_taken_for_its_title(rec):
    with pytest.raises(InputError, match="availible"):
        rec.update_items([{"item": "3", "availible": False}])
    title = rec.title("3")
    rec.update_items([("3", False)])
    assert (rec.title("3"), rec.recommend(among=["3"])) == (title, [])
