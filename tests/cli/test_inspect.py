from pathlib import Path

RATINGS = """Shop export
Customer;Product;Stars;Date
ann;7;4,5;09.01.2021
bob;7;;10.01.2021
bob;8;four;11.01.2021
zoë;8;2;13.01.2021
"""


def test_inspect_shows_how_a_file_was_understood(palate):
    Path("shop.csv").write_text(RATINGS, "cp1252")
    status, out, err = palate("inspect", "shop.csv", "--skip-bad-rows")
    assert status == 0
    for fact in ("cp1252", "semicolons", 'rating: "Stars"', "1 bad, 1 unrated", "day first"):
        assert fact in out
    assert "Ratings by value" in out
    assert "2021-01-13  1  " in out
    assert 'line 5: the rating "four"' in err


def test_the_same_facts_come_as_json(palate):
    Path("shop.csv").write_text(RATINGS, "utf-8")
    facts = palate("inspect", "shop.csv", "--skip-bad-rows", "--scale", 1, 5, "--json").json
    assert (facts["ratings"], facts["scale"], facts["mean"]) == (2, [1, 5], 3.25)
    assert (facts["first"], facts["histogram"]) == ("2021-01-09T00:00:00Z", {"2": 1, "4.5": 1})
    assert facts["reading"]["left_out"] == {"bad": 1, "unrated": 1, "repeated": 0}


def test_a_bad_row_gives_one_message_and_status_2(palate):
    Path("shop.csv").write_text(RATINGS, "utf-8")
    message = (
        'shop.csv, line 5: the rating "four" is not a number. Fix it, or pass --skip-bad-rows.'
    )
    assert palate("inspect", "shop.csv") == (2, "", message + "\n")


def test_the_items_file_is_read_with_the_same_options_and_checked_against_the_ratings(palate):
    Path("ratings.csv").write_text("user,item,rating\nann,7,4\n")
    Path("items.csv").write_text("item,genres\n007,Драма\n", "cp1251")
    outcome = palate("inspect", "ratings.csv", "--encoding", "cp1251", "--json")
    assert outcome.json["catalog"] == {"items": 1, "genres": ["Драма"]}
    assert "Only 0 of 1 rated item" in outcome.err
