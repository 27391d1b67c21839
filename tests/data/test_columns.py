import polars as pl
import pytest

from palate import read_ratings
from tests.data.samples import CSV, FRAME, ROWS, refusal, rows_of


@pytest.mark.parametrize(
    "names",
    [
        "userId,movieId,rating,timestamp",
        "Customer ID,Product ID,Stars,Review Date",
        "reviewerID,asin,overall,unixReviewTime",
        "user_id:token,item_id:token,rating:float,timestamp:float",
        "USER-ID,ISBN,Book-Rating,created_at",
        "uid,Movie Title,Rating (1-5),ts",
    ],
)
def test_columns_are_found_by_their_usual_names_in_any_order(saved, names):
    frame = FRAME.rename(dict(zip(FRAME.columns, names.split(","), strict=True)))
    frame = frame.select(*frame.columns[::-1], review=pl.lit("Fine,\nmostly"), helpful=3)
    assert rows_of(saved(frame.write_csv())) == ROWS
    assert read_ratings(frame).notes == ()


def test_the_more_telling_name_wins(saved):
    frame = FRAME.select(
        pl.lit("Ann").alias("user name"),
        pl.lit(7.5).alias("IMDb Rating"),
        pl.lit("2001-01-01").alias("date"),
        pl.lit("Heat").alias("title"),
        pl.all(),
    )
    assert rows_of(saved(frame.rename({"user": "user id"}).write_csv())) == ROWS


@pytest.mark.parametrize("names", ["Kunde,Artikel,Bewertung,Datum", "guest,dish,rating,served"])
def test_unknown_names_are_taken_in_the_usual_order_with_a_note(saved, names):
    path = saved(CSV.replace("user,item,rating,timestamp", names))
    assert rows_of(path) == ROWS
    assert f'"{names.split(",")[0]}" as the user' in read_ratings(path).notes[0]


def test_with_no_header_a_note_says_which_column_was_taken_as_the_user(saved):
    path = saved(
        FRAME.select("item", "user", "timestamp", "rating").write_csv(include_header=False)
    )
    assert "column 1 as the user, column 2 as the item" in read_ratings(path).notes[0]
    assert rows_of(path, user_col=2, item_col="1") == ROWS


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("user,item,score,stars\na,x,4,2\nb,y,5,1\n", "Score"),
        ("user,item,rating,rating\na,x,4,2\nb,y,5,1\n", 3),
        ("a,x,4,2\nb,y,5,1\n", 3),
        ("a,4,51\nb,5,72\n", 2),
    ],
)
def test_doubt_about_the_rating_shows_the_rows_and_the_option(saved, text, choice):
    message = refusal(read_ratings, saved(text))
    assert "--rating-col" in message
    assert "\n  a | " in message
    assert read_ratings(saved(text), rating_col=choice).values.tolist() == [4, 5]


@pytest.mark.parametrize("name", ["timestamp", "price"])
def test_another_column_is_never_taken_for_a_missing_rating(saved, name):
    message = refusal(read_ratings, saved(f"user,item,{name}\na,x,4\n"))
    assert f'no rating column. Its columns are "user", "item", "{name}"' in message


def test_one_persons_export_is_pointed_to_the_option_that_takes_it(saved):
    assert "--history" in refusal(
        read_ratings, saved("Date,Name,Year,Rating\n2021-01-09,Heat,1995,4\n")
    )


def test_a_date_of_something_else_is_not_the_time(saved):
    assert not read_ratings(saved("user,item,rating,release date\na,x,4,1999-03-31\n")).timed


def test_a_code_with_dashes_is_not_a_date(saved):
    assert rows_of(saved("123-45-6789,1.2.3,4\n")) == [("123-45-6789", "1.2.3", 4, None)]


def test_times_can_be_ignored():
    assert not read_ratings(FRAME, time_col="none").timed


@pytest.mark.parametrize("choice", ["stars", 0, 5, "none"])
def test_a_column_that_is_not_there_is_refused_with_those_that_are(choice):
    assert '"user", "item", "rating"' in refusal(read_ratings, FRAME, rating_col=choice)


def test_one_column_cannot_play_two_roles():
    assert "two roles" in refusal(read_ratings, FRAME, user_col="user", item_col=1)


def test_tuples_are_user_item_rating_time_whatever_their_values():
    assert rows_of([(1, 2, 300, 4), (2, 1, 500, 3)]) == [("2", "1", 500, 3), ("1", "2", 300, 4)]
