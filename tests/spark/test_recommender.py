import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import palate
import palate.spark
from palate.spark.shards import unpacked
from tests.spark.sparking import AT, ON_THE_CLUSTER, from_spark, messy, pairs_of, to_spark

pytestmark = ON_THE_CLUSTER


@pytest.fixture(scope="module")
def gathered(small_taste, tmp_path_factory):
    file = tmp_path_factory.mktemp("gathered") / "shop.palate"
    small_taste.to_recommender().save(file)
    return palate.load(file)


@pytest.fixture(scope="module")
def saved(small_taste, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    small_taste.save(folder)
    return folder


def test_the_model_file_holds_the_ratings_that_one_machine_would(gathered):
    expected = palate.Recommender("mean").fit(messy()[0])
    assert_frame_equal(gathered.ratings(), expected.ratings(), check_row_order=False)
    assert gathered.scale == expected.scale
    assert not gathered.refit_due


def test_a_loaded_folder_predicts_exactly_as_the_model_file_does(spark, saved, gathered):
    loaded, pairs = palate.spark.load(saved), pairs_of(messy()[0])
    found = from_spark(loaded.predict(to_spark(spark, pairs), at=AT), "user", "item")
    loaded.unpersist()
    assert_frame_equal(found.drop("time"), gathered.predict_many(pairs, at=AT), check_exact=True)
    assert found["time"].dt.epoch("s").to_list() == pairs["time"].fill_null(AT).to_list()


def test_everyones_lists_are_those_of_the_model_file(small_taste, gathered):
    found = from_spark(small_taste.recommend(n=5, at=AT), "user", "rank")
    assert_frame_equal(found, gathered.recommend_many(n=5, at=AT).sort("user", "rank"))
    assert found["because"].str.starts_with("you liked").any()
    assert found.join(gathered.ratings(), on=["user", "item"]).is_empty()


def test_popularity_counts_every_rating_and_a_stranger_gets_a_list(small_taste, gathered):
    counts = gathered.ratings()["item"].value_counts(sort=True)
    lists = small_taste.recommend(["nobody", 7], 3, by="popular", exclude=counts["item"][0])
    found = from_spark(lists, "user", "rank")
    assert found["user"].to_list() == ["7"] * 3 + ["nobody"] * 3
    assert found["item"][3:].to_list() == counts["item"][1:4].to_list()


def test_the_driver_holds_no_user_and_no_rating(small_taste):
    predictor = unpacked(small_taste._items).predictor
    assert not predictor.users.indices
    assert len(predictor.history.entries) == len(predictor.state.traces) == 0
    assert not predictor.state.users.view("u1").any()


def test_a_bad_question_is_refused_before_any_job(spark, small_taste):
    with pytest.raises(palate.InputError, match="Lists are ordered by"):
        small_taste.recommend(by="luck")
    with pytest.raises(palate.InputError, match='a column called "user"'):
        small_taste.recommend(spark.sql("select 1 as a, 2 as b"))
    with pytest.raises(palate.InputError, match="has no item column"):
        small_taste.predict(spark.sql("select 1 as user"))


def test_saving_never_writes_over_anything(small_taste, saved):
    files = sorted(saved.iterdir())
    with pytest.raises(palate.InputError, match="exists"):
        small_taste.save(saved)
    assert sorted(saved.iterdir()) == files


def test_a_folder_that_is_missing_newer_or_not_whole_is_refused(saved, tmp_path):
    with pytest.raises(palate.InputError, match="There is no model folder"):
        palate.spark.load(tmp_path / "none")

    newer = pl.read_parquet(saved / "*.parquet").with_columns(pl.col("version") + 1)
    newer.write_parquet(tmp_path / "newer")
    with pytest.raises(palate.InputError, match="Upgrade Palate"):
        palate.spark.load(tmp_path / "newer")

    max(shutil.copytree(saved, tmp_path / "cut").glob("*.parquet")).unlink()
    with pytest.raises(palate.InputError, match="not a whole Palate model"):
        palate.spark.load(tmp_path / "cut")
