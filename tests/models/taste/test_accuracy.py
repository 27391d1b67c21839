"""What the taste models must reach on real ratings, with one set of constants."""

import pytest

import palate
from palate.data import find_items


@pytest.mark.parametrize(
    ("data", "online_limit", "limit"),
    [
        ("ml-100k", 0.923, 0.900),
        ("ml-latest-small", 0.834, 0.820),
        ("ml-1m", 0.874, 0.855),
        ("movietweetings-100k", 1.570, 1.563),
        ("amazon-ca", 0.898, 0.894),
    ],
)
def test_the_stream_is_accurate_and_its_ranges_hold_80_percent(shared, data, online_limit, limit):
    folder = shared / "data" / data
    scores = palate.evaluate(folder, ["taste-online", "taste"], items=find_items(folder))
    assert scores["taste-online"].rmse <= online_limit
    assert scores["taste"].rmse <= limit
    assert 0.77 <= scores["taste-online"].coverage <= 0.83
    assert 0.77 <= scores["taste"].coverage <= 0.83


def test_the_first_fold_of_movielens_100k_is_accurate(shared):
    folder = shared / "data" / "ml-100k"
    scores = palate.evaluate(
        folder / "u1.base", "taste", items=folder / "u.item", test=folder / "u1.test"
    )
    assert scores["taste"].rmse <= 0.875


def test_a_random_tenth_of_movielens_1m_is_accurate(shared):
    folder = shared / "data" / "ml-1m"
    scores = palate.evaluate(folder, "taste", items=find_items(folder), protocol="random")
    assert scores["taste"].rmse <= 0.822


@pytest.mark.parametrize("protocol", ["time", "per-user"])
@pytest.mark.parametrize("data", ["ml-100k", "ml-latest-small", "movietweetings-100k", "amazon-ca"])
def test_ratings_further_ahead_are_predicted_better_than_by_biases(shared, data, protocol):
    folder = shared / "data" / data
    scores = palate.evaluate(folder, ["bias", "taste"], items=find_items(folder), protocol=protocol)
    assert scores["taste"].rmse < scores["bias"].rmse
