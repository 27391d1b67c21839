import numpy as np
import pytest

from palate import read_items
from palate.data import read_history
from tests.data.samples import refusal, zipped

CATALOG = read_items(
    [
        ("item", "title", "imdb"),
        (1, "Tide, The (1999)", 101),
        (2, "Tide 2 (2003)", 102),
        (3, "Harbour (1954)", 103),
        (4, "Harbour (1995)", 104),
        (5, "Rain, Wind and Zoë (2001)", None),
        (6, "3 (2010)", None),
    ]
)
IMDB = """Const,Your Rating,Date Rated,Title,IMDb Rating,Year
tt0000101,10,2024-03-02,Die Flut,6.1,1999
tt0000900,1,2024-03-01,"Rain, Wind and Zoë",6.1,2001
tt0000901,7,2024-03-03,Tide 2,6.1,2003
"""
LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating\n2024-03-01,Harbour,1995,,5\n"


def history_of(text, scale=(1, 5), **options):
    return read_history(text.encode(), CATALOG, scale, **options)


def rated(history):
    return dict(zip(history.items, history.ratings.tolist(), strict=True))


def test_an_imdb_export_is_matched_by_number_then_title_and_mapped_to_the_scale():
    history = history_of(IMDB)
    assert (history.items, history.ratings.tolist()) == (["5", "1"], [1, 5])
    assert np.diff(history.times).tolist() == [86_400]


def test_a_work_with_another_imdb_number_is_reported_and_still_kept_from_view():
    history = history_of(IMDB)
    assert history.unmatched == ["Tide 2 (2003)"]
    assert '"Tide 2 (2003)"' in history.notes[0]
    assert "2" in history.seen


def test_a_letterboxd_export_has_its_own_scale_whatever_the_ratings():
    assert rated(history_of(LETTERBOXD, (0, 10))) == {"4": 10}


def test_a_letterboxd_zip_hides_what_was_watched_and_not_rated():
    watched = "Date,Name,Year,Letterboxd URI\n2024-01-01,The Tide,1999,\n2024-01-01,Harbour,1995,\n"
    archive = zipped({"ratings.csv": LETTERBOXD, "watched.csv": watched, "old/ratings.csv": ""})
    history = read_history(archive, CATALOG, (0.5, 5))
    assert (rated(history), set(history.seen)) == ({"4": 5}, {"1", "4"})
    assert not np.isnan(history.times).any()


@pytest.mark.parametrize(
    "text",
    [
        "The Tide, 5\nRain, Wind and Zoë, 2\n",
        'the tide;5,0\n"Rain, Wind and Zoe";2',
        "The Tide (1999) 5\nRain, Wind and Zoë 2\n",
        "The Tide - 5/5\nRain, Wind and Zoë: 2 stars\n",
        "The Tide,1999,10\nRain Wind and Zoë,2001,3.25\n",
        "1,5\n5,2\n",
        "tt0000101\t5\n5\t2\n",
        "movieId,rating\n1,1\n5,2\n1,5\n",
        "Titel,Rating,Date\nThe Tide,5,1/2/2024\nRain Wind and Zoë,2,3/4/2024\n",
    ],
)
def test_a_typed_list_of_titles_or_ids_is_understood(text):
    assert rated(history_of(text)) == {"1": 5, "5": 2}


def test_a_number_in_a_title_is_neither_a_rating_nor_an_id():
    history = history_of("Tide 2\nThe Tide\n3\n")
    assert (history.items, history.seen) == ([], ["2", "1", "6"])


def test_a_title_that_fits_two_items_rates_neither_and_hides_both():
    history = history_of("Harbour,4\n")
    assert (history.items, history.seen, history.unmatched) == ([], ["3", "4"], ["Harbour"])


def test_ids_are_matched_with_no_catalogue():
    history = read_history([("a", 4), ("b", 2)], None, (1, 5), item_ids=["a"])
    assert (rated(history), history.unmatched) == ({"a": 4}, ["b"])


def test_the_scale_of_a_list_can_be_stated():
    assert rated(history_of("The Tide,5\n", rated_on=(0, 10))) == {"1": 3}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "no titles"),
        ("title,rating\nThe Tide,good\n", 'line 2: the rating "good"'),
        ("1,4\n2,99\n3,3\n4,5\n", "rating 99"),
        ("Date,Rating\n2024-01-01,4\n", "no title column"),
    ],
)
def test_an_export_that_cannot_be_used_is_refused(text, told):
    assert told in refusal(history_of, text)


@pytest.mark.parametrize(
    ("text", "ratings", "seen"),
    [
        ("Tide 2\n", {}, ["2"]),
        ("The Tide, 5\nHarbour (1995) 4\n5,2\n", {"1": 5, "4": 4, "5": 2}, ["1", "4", "5"]),
        ("3, 5\n3 (2010), 5\n3, 4\n", {"6": 4}, ["6"]),
    ],
)
def test_typed_lines_are_read_as_titles_where_they_can_be(text, ratings, seen):
    history = history_of(text)
    assert rated(history) == ratings
    assert history.seen == seen
