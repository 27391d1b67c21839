import pytest

from palate import read_items
from palate.data import Catalog, Titles
from tests.data.samples import refusal

FILMS = {
    "good": "Good, the Bad and the Odd, The (Buono, il brutto, Il) (1966)",
    "eight": "Eight (a.k.a. Ei8ht) (1995)",
    "zoe": "Zoë & Léon (2001)",
    "old": "Harbour (1954)",
    "new": "Harbour (1995)",
    "lights": "Harbour Lights (2003)",
    "runner": "Runner (1982)",
    "sequel": "Runner 2049 (2017)",
    "saga": "Moon Saga: Episode V - The Tide Turns Back (1980)",
    "thing": "Thing, The (1982)",
    "bare": "Thing (1982)",
    "days": "(50) Days of Rain (2009)",
    "amour": "Amour, L' (1960)",
    "kanji": "東京の夜",
    "none": None,
}
CATALOG = read_items(FILMS.items())
TITLES = Titles(CATALOG)


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("The Good, the Bad and the Odd", "good"),
        ("il buono, il brutto", "good"),
        ("EI8HT", "eight"),
        ("zoe and leon", "zoe"),
        ("Zoë & Léon (2002)", "zoe"),
        ("Harbour (1954)", "old"),
        ("harbour 1995", "new"),
        ("Runner 2049", "sequel"),
        ("The Tide Turns Back (1980)", "saga"),
        ("The Thing", "thing"),
        ("50 days of rain", "days"),
        ("L’Amour", "amour"),
        ("東京の夜 (1999)", "kanji"),
    ],
)
def test_a_title_is_found_however_it_is_written(text, item):
    assert TITLES.find(text) == item


@pytest.mark.parametrize("text", ["Harbour", "Runner (2019)", "The Tide Turns Back", "", "(", ".*"])
def test_nothing_is_found_unless_exactly_one_item_fits(text):
    assert TITLES.find(text) is None


def test_every_title_finds_its_own_item():
    assert all(TITLES.find(title) == item for item, title in FILMS.items() if title)


def test_suggestions_are_exact_then_partial_and_else_misspelt():
    assert TITLES.search("harbour") == ["old", "new", "lights"]
    assert TITLES.search("lights harb") == TITLES.search("Harbor Lihgts") == ["lights"]
    assert TITLES.search("harb", n=1) == ["old"]
    assert TITLES.search("qqq") == TITLES.search("") == Titles(Catalog()).search("a") == []


def test_popularity_orders_equally_good_suggestions():
    assert Titles(CATALOG, [item == "lights" for item in FILMS]).search("harb")[0] == "lights"


def test_a_title_that_is_required_comes_with_suggestions():
    assert TITLES.require("eight") == "eight"
    assert "Harbour (1954) (id old); Harbour (1995) (id new)" in refusal(TITLES.require, "Harbour")
