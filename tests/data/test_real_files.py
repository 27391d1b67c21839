import pytest

from palate import read_items, read_ratings
from palate.data import find_items, read_history
from tests.data.samples import refusal, rows_of


@pytest.mark.parametrize(
    ("name", "counts", "scale", "genres"),
    [
        ("ml-100k", (100_000, 943, 1_682), (1, 5), 18),
        ("ml-1m", (1_000_209, 6_040, 3_706), (1, 5), 18),
        ("ml-latest-small", (100_836, 610, 9_724), (0.5, 5), 19),
        ("movietweetings-100k", (100_000, 16_554, 10_506), (0, 10), 25),
        ("amazon-ca", (44_779 - 536, 4_668, 5_735), (1, 5), None),
    ],
)
def test_a_public_data_set_has_its_published_size(shared, name, counts, scale, genres):
    ratings, catalog = read_ratings(shared / "data" / name), find_items(shared / "data" / name)
    assert (len(ratings), len(ratings.user_ids), len(ratings.item_ids)) == counts
    assert (ratings.scale, ratings.timed) == (scale, True)
    assert (catalog and len(catalog.genres)) == genres


def test_files_as_people_save_them_are_the_same_table(shared):
    clean = rows_of(shared / "inputs/same/clean.csv")
    assert len(clean) == 36
    assert [path.name for path in shared.glob("inputs/same/*") if rows_of(path) != clean] == []


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("word-rating", 'line 7: the rating "four"'),
        ("ambiguous-dates", "either way round. Pass --date-format"),
        ("no-rating-column", 'no rating column. Its columns are "user", "item", "timestamp"'),
        ("header-only", "no ratings"),
        ("cut-off", "line 37: the row is incomplete"),
    ],
)
def test_a_refusal_names_its_cause(shared, name, told):
    assert told in refusal(read_ratings, shared / f"inputs/refused/{name}.csv")


@pytest.mark.parametrize("name", ["imdb", "letterboxd"])
def test_an_export_is_matched_to_movielens(shared, name):
    catalog = read_items(shared / "data/ml-latest-small")
    history = read_history(shared / f"inputs/personal/{name}.csv", catalog, (0.5, 5))
    assert sorted(map(int, history.items)) == [47, 293, 1201, 1562, 2571, 4973, 5618]
    assert (history.ratings.sum(), history.unmatched) == (27.5, ["Parasite (2019)"])
