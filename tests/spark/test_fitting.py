from functools import cache

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import palate
import palate.spark
from palate.data import find_items
from palate.evaluation.splits import HOLD_OUTS, split
from tests.spark.sparking import AT, ON_THE_CLUSTER, from_spark, messy, pairs_of, to_spark

pytestmark = ON_THE_CLUSTER

A_THIRD = 300_000  # Of what is learned from ml-1m. The default sample would hold all of it.


def rmse(predicted, test):
    both = test.join(predicted, on=["user", "item"])
    assert len(both) == len(test)
    return np.sqrt(((both["rating"] - both["rating_right"]) ** 2).mean())


@cache
def on_one_machine(folder, protocol):
    train, test = split(palate.read_ratings(folder), HOLD_OUTS[protocol], 0)
    rec, test = palate.Recommender(items=find_items(folder)).fit(train), test.to_frame()
    return train.to_frame(), test, rmse(rec.predict_many(test), test)


@pytest.mark.parametrize("partitions", [2, 16])
def test_blend_agrees_with_one_machine(spark, partitions):
    rows, _ = messy()
    fitted = palate.spark.fit(to_spark(spark, rows), "blend", partitions=partitions, sample=5000)
    rec, pairs = palate.Recommender("blend").fit(rows), pairs_of(rows)
    found = from_spark(fitted.predict(to_spark(spark, pairs)), "user", "item")
    assert_frame_equal(found.drop("time"), rec.predict_many(pairs), rel_tol=0, abs_tol=1e-6)
    assert fitted.partitions == partitions
    assert fitted.summary["ratings"] == len(rec)
    assert fitted.summary["users"] == rec.counts()["users"]
    assert fitted.notes == ("Left out 3 rows with no rating.",)

    if partitions == 2:  # It also goes on learning as if it had never been in parts.
        gathered = fitted.to_recommender()
        for each in gathered, rec:
            each.learn(pairs[::7].with_columns(rating=2, time=AT))
            each.forget(pairs["user"][0])
        assert_frame_equal(gathered.predict_many(pairs), rec.predict_many(pairs), abs_tol=1e-6)
    fitted.unpersist()


@pytest.mark.parametrize("partitions", [2, 16])
@pytest.mark.parametrize(("protocol", "allowed"), [("time", 0.005), ("random", 0.01)])
def test_taste_is_nearly_as_accurate_as_on_one_machine(
    spark, shared, protocol, allowed, partitions
):
    folder = shared / "data" / "ml-1m"
    train, test, expected = on_one_machine(folder, protocol)
    fitted = palate.spark.fit(
        to_spark(spark, train), items=find_items(folder), partitions=partitions, sample=A_THIRD
    )
    found = from_spark(fitted.predict(to_spark(spark, test)), "user")
    fitted.unpersist()
    print(f"RMSE {rmse(found, test):.4f} on Spark, and {expected:.4f} on one machine")
    assert rmse(found, test) < expected + allowed


def test_a_few_untimed_ratings_fit_with_most_partitions_empty(spark):
    rows = [(7, 1.0, 5), (8, 1.0, 4), (7, 2.0, 1), (7, 1.0, 2)]
    items = spark.createDataFrame([(3, "Heat")], ["item", "title"])
    before = set(spark.sparkContext._jsc.getPersistentRDDs())
    fitted = palate.spark.fit(spark.createDataFrame(rows), items=items, partitions=3, sample=1)
    rec = fitted.to_recommender()
    assert sorted(rec.ratings().rows()) == sorted(palate.Recommender().fit(rows).ratings().rows())
    assert {found.title for found in rec.recommend(8)} == {None, "Heat"}
    assert 1 <= rec.predict(8, 2).rating <= 5
    fitted.unpersist()
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "pearson"}, "pearson does not run on Spark"),
        ({"partitions": 0}, "partitions is a whole number"),
        ({"sample": 0.1}, "sample is a whole number"),
        ({"scale": (5, 1)}, "is not a range"),
        ({"rating_col": "stars"}, 'has no column "stars"'),
    ],
)
def test_a_bad_option_is_refused(spark, options, message):
    with pytest.raises(palate.InputError, match=message):
        palate.spark.fit(spark.sql("select 1 as user, 2 as item, 3 as rating"), **options)


def test_another_kind_of_frame_is_refused():
    with pytest.raises(palate.InputError, match="Give a Spark DataFrame"):
        palate.spark.fit(pl.DataFrame({"user": [1], "item": [1], "rating": [1]}))
