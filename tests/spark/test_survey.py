"""The rules that span partitions."""

import polars as pl
import pytest

import palate
from palate.spark.frames import layout_of
from palate.spark.holding import Holding
from palate.spark.survey import surveyed
from tests.spark.sparking import ON_THE_CLUSTER, to_spark

pytestmark = ON_THE_CLUSTER

GOOD = [(f"u{n}", f"i{n % 7}", str(1 + n % 5), "2021-01-09") for n in range(30)]


@pytest.fixture
def survey(spark):
    """Surveys rows in two partitions of equal length."""

    def run(rows, *, skip=False):
        table = pl.DataFrame(rows, ["userId", "movie.id", "stars", "date"], orient="row")
        layout = layout_of(to_spark(spark, table), {}, rated=True)
        with Holding(spark.sparkContext) as holding:
            return surveyed(layout, None, None, skip, holding)

    return run


def test_the_first_bad_row_is_refused_with_its_place(survey):
    rows = [*GOOD, ("ann", "i1", "four", "2021-01-09"), (None, "i1", "4", "2021-01-09")]
    with pytest.raises(palate.InputError, match=r'Partition 1 .*row 15: the rating "four" is not'):
        survey(rows)


def test_a_stray_is_judged_among_all_the_ratings(survey):
    with pytest.raises(palate.InputError, match='the rating "99" is outside'):
        survey([*GOOD, ("ann", "i1", "99", "2021-01-09")])
    # Alone in its partition this 9 would be a stray, but the other one shows a scale of ten.
    tens = [(user, item, str(2 * int(stars)), date) for user, item, stars, date in GOOD]
    assert survey([*tens, *GOOD[1:], ("ann", "i1", "9", "2021-01-09")]).scale == (1, 10)


def test_a_partition_with_no_good_row_can_be_skipped(survey):
    found = survey([*GOOD, *[("ann", "i1", "four", "2021-01-09")] * 30], skip=True)
    assert (found.survey.rows, found.notes) == (30, ["Left out 30 bad rows."])


def test_a_partition_with_no_times_among_timed_ones_is_bad(survey):
    rows = [*GOOD, *[("ann", "i1", "4", None)] * 30]
    with pytest.raises(palate.InputError, match=r"Partition 1 .* ratings with no time"):
        survey(rows)
    found = survey(rows, skip=True)
    assert (found.survey.rows, found.notes) == (30, ["Left out 30 bad rows."])


def test_partitions_must_agree_on_the_order_of_day_and_month(survey):
    with pytest.raises(palate.InputError, match="more than one order"):
        survey([("ann", "i1", "4", "25/01/2021"), ("bob", "i1", "4", "01/25/2021")])


def test_a_frame_with_no_rows_is_refused(spark):
    with pytest.raises(palate.InputError, match="has no ratings"):
        palate.spark.fit(spark.sql("select 1 as user, 2 as item, 3 as rating where false"))
