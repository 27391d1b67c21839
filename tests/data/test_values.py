from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palate import InputError, read_ratings
from palate.data import as_id, as_time, read_pairs
from palate.data.tables.delimited import STRETCH
from tests.data.samples import refusal, rows_of

MOMENT = datetime(2021, 1, 19, 20, 30, tzinfo=UTC)
SECONDS = MOMENT.timestamp()


def times_of(cells, **options):
    lines = [f"{user}\tx\t4\t{cell}" for user, cell in enumerate(cells)]
    text = "\n".join(["user\titem\trating\ttime", *lines, ""])
    return read_ratings(text.encode(), **options).times.tolist()


@pytest.mark.parametrize("seven", [7, 7.0, "7", " 7\xa0", np.int16(7), np.float32(7), Decimal(7)])
def test_every_seven_is_one_id(seven):
    assert as_id(seven) == "7"
    assert read_pairs([(seven, seven), ("007", 1.5)]).rows() == [
        ("7", "7", None),
        ("007", "1.5", None),
    ]


@pytest.mark.parametrize(
    "dtype", ["int8", "uint64", "float64", "Int64", "category", "object", "str"]
)
def test_a_frame_of_any_type_gives_the_same_ids(dtype):
    frame = pd.DataFrame({"user": pd.Series([7, 100, 0]).astype(dtype), "item": 1, "rating": 4})
    assert [row[0] for row in rows_of(frame)] == ["7", "100", "0"]


@given(st.one_of(st.integers(), st.floats(-1e30, 1e30), st.text(max_size=8)))
def test_one_id_follows_the_rule_for_a_column(value):
    try:
        expected = as_id(value)
    except InputError:
        assert "row 1" in refusal(read_pairs, [(value, "x")])
    else:
        assert read_pairs([(value, "x")])["user"].item() == expected


@pytest.mark.parametrize("value", [None, float("nan"), True, "", " ", "x" * 257, "a\0", object()])
def test_what_cannot_be_an_id_is_refused(value):
    assert "not an id" in refusal(as_id, value)
    assert "row 2" in refusal(read_ratings, [("a", "x", 4), (value, "x", 4)])


@pytest.mark.parametrize("late", ["007", "+7", " 7x", "7.0", "4294967303", "-7"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "::"])
def test_an_unusual_id_after_many_plain_ones_stays_as_typed(late, separator):
    text = "user,item,rating\n" + "7,7,4\n" * 300 + f"{late},7,5\n7,{late},5\n"
    ratings = read_ratings(text.replace(",", separator).encode())
    assert set(ratings.user_ids) == set(ratings.item_ids) == {"7", late.strip()}


@pytest.mark.parametrize("offset", range(-3, 3))
def test_a_padded_id_is_noticed_wherever_it_lies_in_the_file(offset):
    start = "user,item,rating,note\n" + "7,7,4,x\n" * (STRETCH // 8 - 5) + "7,7,4,"
    start = start.ljust(STRETCH + offset - 1, "x") + "\n"
    assert "07" in read_ratings(f"{start}07,7,5,x\n".encode()).user_ids


@pytest.mark.parametrize(
    "spelling",
    [
        "1611088200",
        "1611088200.0",
        "1611088200000",
        "1611088200000000",
        "1611088200000000000",
        "1.6110882E+09",
        "1,611,088,200",
        "2021-01-19T20:30:00Z",
        "2021-01-19 20:30",
        "2021-01-19T22:30:00.000+02:00",
        "2021-01-19 15:30:00-05",
        "2021-01-19 20:30:00 UTC",
        "2021/1/19 8:30 pm",
        "20210119T203000Z",
        "20210119203000",
        "1/19/2021 8:30:00 PM",
        "19/01/21 20:30",
        "19.1.2021 20.30",
        "19-Jan-21 20:30",
        "January 19th, 2021 at 8:30 p.m.",
        "Tue, 19 Jan 2021 21:30:00 +0100",
        "Tue Jan 19 15:30:00 EST 2021",
        "Tue Jan 19 2021 21:30:00 GMT+0100 (Central European Time)",
    ],
)
def test_a_time_is_the_same_however_it_is_spelt(spelling):
    assert times_of([spelling]) == [as_time(spelling)] == [SECONDS]


@pytest.mark.parametrize(
    "value",
    [
        MOMENT,
        MOMENT.replace(tzinfo=None),
        MOMENT.astimezone(timezone(timedelta(hours=-5))),
        pd.Timestamp(MOMENT),
        np.datetime64("2021-01-19T20:30", "ns"),
        np.int64(SECONDS * 1000),
    ],
)
def test_a_time_is_the_same_whatever_its_type(value):
    assert read_ratings([("a", "x", 4, value)]).times.tolist() == [as_time(value)] == [SECONDS]


def test_a_day_is_its_midnight_in_utc():
    midnight = MOMENT.replace(hour=0, minute=0).timestamp()
    assert as_time(date(2021, 1, 19)) == midnight
    assert times_of(["20210119"]) == times_of(["44215"]) == times_of(["01 19, 2021"]) == [midnight]


def test_fractions_of_a_second_are_kept_and_survive_a_round_trip():
    ratings = read_ratings([("a", "x", 4, 1611088200.25), ("a", "x", 5, 1611088200123)])
    assert ratings.times.tolist() == [1611088200.123, 1611088200.25]
    assert read_ratings(ratings.to_frame()).times.tolist() == ratings.times.tolist()


@pytest.mark.parametrize("value", [None, True, "soon", "", "1/2/2021", float("nan"), 1e300, pd.NaT])
def test_what_is_no_time_is_refused(value):
    assert refusal(as_time, value)


def test_one_late_date_settles_the_order_for_the_whole_column():
    february, january = as_time("2021-02-01"), as_time("2021-01-02")
    assert times_of(["01/02/2021"] * 500 + ["13/02/2021"])[0] == february
    assert times_of(["01/02/2021"] * 500 + ["02/13/2021"])[0] == january
    assert times_of(["01.02.2021"]) == [february]


@pytest.mark.parametrize(("stated", "day"), [("dmy", "2021-02-01"), ("%m/%d/%Y", "2021-01-02")])
def test_dates_that_go_either_way_need_a_format(stated, day):
    assert "--date-format" in refusal(times_of, ["01/02/2021", "03/04/2021"])
    assert times_of(["01/02/2021 00:01"], date_format=stated) == [as_time(day) + 60]


def test_short_years_that_may_come_first_need_a_format():
    days = ["21/01/13", "21/01/19", "21/02/25"]
    assert "ymd" in refusal(times_of, days)
    assert times_of(days, date_format="ymd")[0] == as_time("2021-01-13")


def test_a_date_in_the_other_order_is_a_bad_row():
    assert "line 4" in refusal(times_of, ["13/01/2021", "14/01/2021", "01/15/2021"])


def test_one_impossible_day_does_not_turn_compact_dates_into_unix_times():
    assert 'line 22: the time "20210231"' in refusal(times_of, ["20210119"] * 20 + ["20210231"])


def test_a_format_that_is_none_is_refused():
    assert "date format" in refusal(times_of, ["01/02/2021"], date_format="DD/MM/YYYY")


@given(
    st.lists(
        st.tuples(*[st.integers(0, 3)] * 2, st.integers(1, 5), st.integers(0, 40)), min_size=1
    ),
    st.sampled_from([1, 0.25]),
    st.booleans(),
)
def test_rows_are_in_stable_time_order_with_the_last_of_each_repeat(rows, tick, in_order):
    rows = [(str(user), str(item), rating, time * tick) for user, item, rating, time in rows]
    by_time = sorted(rows, key=lambda row: row[3])
    keys = [(user, item, time) for user, item, _, time in by_time]
    expected = [row for n, row in enumerate(by_time) if keys[n] not in keys[n + 1 :]]
    ratings = read_ratings(by_time if in_order else rows)
    assert ratings.to_frame().with_columns(time=pl.Series(ratings.times)).rows() == expected
    assert ratings.reading.left_out["repeated"] == len(rows) - len(expected)


def test_a_repeat_is_found_in_a_long_log_with_few_ties():
    rows = [("a", "x", 3, time) for time in range(100)] + [("a", "x", 5, 99)]
    ratings = read_ratings(rows)
    assert (len(ratings), ratings.values[-1]) == (100, 5)
    assert ratings.notes == ("Left out 1 row with the same user, item and time as a later row.",)


def test_rows_with_no_time_are_never_merged_or_moved():
    rows = [("b", "x", 4), ("a", "x", 2), ("b", "x", 4)]
    assert rows_of(rows) == [(*row, None) for row in rows]
