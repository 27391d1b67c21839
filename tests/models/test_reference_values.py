"""Figures from slow, literal implementations that were run apart from this code."""

import pytest

import palate
from palate.data import find_items
from palate.models import Pearson


def evaluated(shared, data, model, protocol):
    folder = shared / "data" / data
    return palate.evaluate(folder, model, items=find_items(folder), protocol=protocol)[0]


@pytest.mark.parametrize(
    ("data", "model", "scored", "mae", "rmse"),
    [
        ("ml-100k", "blend", 100_000, 0.7756, 0.9908),
        ("ml-1m", "blend", 1_000_209, 0.7375, 0.9406),
        ("ml-latest-small", "blend", 100_836, 0.7111, 0.9360),
        ("movietweetings-100k", "blend", 100_000, 1.2664, 1.7342),
        ("amazon-ca", "blend", 43_891, 0.6105, 1.0130),
        ("ml-100k", "pearson", 100_000, 0.7867, 1.0024),
        ("ml-100k", Pearson(user_threshold=0.8, item_threshold=0.8), 100_000, 0.8067, 1.0065),
        ("ml-100k", Pearson(user_threshold=0, item_threshold=0), 100_000, 0.7612, 0.9766),
    ],
)
def test_the_stream_gives_the_reference_errors(shared, data, model, scored, mae, rmse):
    result = evaluated(shared, data, model, "stream")
    assert (result.n, result.mae, result.rmse) == pytest.approx((scored, mae, rmse), abs=5e-4)


@pytest.mark.parametrize(
    ("data", "model", "expected"),
    [
        ("ml-100k", "itfa", (10_439, 0.9163, 1.1564, 0.9267, 1.0918)),
        ("ml-100k", "timefly", (10_439, 0.9244, 1.1584, 0.9303, 1.0891)),
        ("ml-1m", "itfa", (102_759, 0.8577, 1.0876, 0.8635, 1.0334)),
        ("ml-1m", "timefly", (102_759, 0.8596, 1.0875, 0.8627, 1.0282)),
    ],
)
def test_each_users_last_tenth_gives_the_reference_errors(shared, data, model, expected):
    r = evaluated(shared, data, model, "per-user")
    assert (r.n, r.mae, r.rmse, r.mae_by_user, r.rmse_by_user) == pytest.approx(expected, abs=5e-4)
