import pandas as pd
import polars as pl
import pytest

from palate import read_ratings
from tests.data.samples import CSV, FRAME, ROWS, refusal, rows_of

STARS = [1, 2, 3, 4, 5] * 20


def rated(values):
    return [(user, "x", value) for user, value in enumerate(values)]


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ("a,x,four,1613219701", 'the rating "four" is not a number'),
        ("a,x,NaN,1613219701", 'the rating "NaN" is not a number'),
        ("a,x,-inf,1613219701", 'the rating "-inf" is not a number'),
        ("a,x,1e200,1613219701", 'the rating "1e200" is too large'),
        ("a,x,99,1613219701", 'the rating "99" is far from the others, which run from 1 to 5'),
        ("a,x,4,soon\n", 'the time "soon" is not a date or time'),
        ("a,x,4,", "it has no time"),
        (",x,4,1613219701", "it has no user"),
        ("a,x", "the row is incomplete"),
        ("a,x,4,5,1613219701", "too many fields"),
        ('"a,x', "the row is incomplete"),
        ("a,x,4,16132", 'the file ends in the time "16132"'),
    ],
)
def test_a_bad_row_is_named_or_else_skipped_and_counted(saved, row, told):
    path = saved(f"Title\n\n{CSV}\n{row}")
    message = refusal(read_ratings, path)
    assert message.startswith(f"{path}, line 9: ")
    assert told in message
    assert message.endswith("or pass --skip-bad-rows.")

    ratings = read_ratings(path, skip_bad_rows=True)
    assert rows_of(ratings) == ROWS
    assert (len(ratings.user_ids), ratings.reading.left_out["bad"]) == (4, 1)
    assert ratings.notes[0].startswith("Left out 1 bad row, line 9: ")
    assert told in ratings.notes[0]


def test_the_first_bad_row_is_the_one_named(saved):
    assert "line 2" in refusal(read_ratings, saved("user,item,rating\na,x,four\n,x,4\n"))


def test_a_bad_first_row_is_not_taken_for_a_header(saved):
    assert "line 1" in refusal(read_ratings, saved("a,x,four\nb,x,4\na,y,5\n"))


def test_lines_are_counted_through_values_that_span_them(saved):
    text = 'user,item,review,rating\na,x,"one\ntwo\nthree",4\nb,x,,four\n'
    assert "line 5" in refusal(read_ratings, saved(text))


def test_a_bad_value_is_found_far_down_a_clean_file(saved):
    text = "user,item,rating,time\n" + "".join(f"{n},1,4,{n}\n" for n in range(50_000))
    assert 'line 50002: the rating "?"' in refusal(read_ratings, saved(f"{text}1,1,?,1\n"))


def test_a_broken_json_line_is_a_bad_row(saved):
    path = saved(FRAME.write_ndjson() + '\n{"user": "a", "it')
    assert "line 6: the line is not a complete JSON object" in refusal(read_ratings, path)
    assert rows_of(path, skip_bad_rows=True) == ROWS


def test_skipping_cannot_leave_nothing(saved):
    assert '"four"' in refusal(
        read_ratings, saved("user,item,rating\na,x,four"), skip_bad_rows=True
    )


def test_a_value_cannot_act_on_the_terminal_or_flood_it():
    message = refusal(read_ratings, rated([4, "\x1b[2J{0}" + "x" * 9000]))
    assert "\x1b" not in message
    assert len(message) < 200


@pytest.mark.parametrize("empty", ["", " ", "NA", "null"])
def test_a_row_with_an_empty_rating_is_unrated(saved, empty):
    ratings = read_ratings(saved(f"{CSV}a,x,{empty},\n"))
    assert rows_of(ratings) == ROWS
    assert ratings.notes == ("Left out 1 row with no rating.",)


def test_nan_is_unrated_only_in_pandas_where_it_means_missing():
    rows = rated([4.0, float("nan")])
    assert read_ratings(pd.DataFrame(rows)).notes == ("Left out 1 row with no rating.",)
    assert len(read_ratings(rated([4, None]))) == 1
    assert "row 2" in refusal(read_ratings, rows)
    assert "row 2" in refusal(read_ratings, pl.DataFrame(rows, orient="row"))


@pytest.mark.parametrize("strays", [[99], [-1], [6], [50], [-1] * 10, [44, 55, -99], [999] * 20])
def test_a_stray_value_does_not_stretch_the_scale(strays):
    rows = rated(STARS * 2 + strays)
    assert "row 201" in refusal(read_ratings, rows)
    assert read_ratings(rows, skip_bad_rows=True).scale == (1, 5)
    assert len(read_ratings(rows, scale=(-99, 999))) == len(rows)


@pytest.mark.parametrize(
    "values",
    [
        [*STARS, 0.5],
        [4, 5] * 100 + [1],
        [7, 8, 9, 10] * 100 + [0],
        [3, 4, 5, 8],
        [1] * 200 + [-1],
        [0, 1, 2] * 100 + [-2],
        [20, 55, 80, 100],
        [-9.5, -3.2, 0.1, 4.4, 9.9],
        [1, 1, 2, 3, 8, 30, 150, 2000],
    ],
)
def test_a_rare_real_rating_is_part_of_the_scale(values):
    assert read_ratings(rated(values)).scale == (min(values), max(values))


def test_a_rating_off_a_stated_scale_says_how_to_widen_it():
    for source in (rated([4, 7]), read_ratings(rated([4, 7]))):
        message = refusal(read_ratings, source, scale=(1, 5))
        assert "outside the scale 1 to 5" in message
        assert "--scale 1 7" in message
        assert read_ratings(source, scale=(0, 10)).scale == (0, 10)
