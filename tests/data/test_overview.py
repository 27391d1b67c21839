import pytest

from palate import read_ratings
from palate.data.overview import MOST_BARS, activity, histogram


def test_the_histogram_has_a_bar_for_each_value_unless_there_are_many():
    assert histogram(read_ratings([(1, 1, 4.5), (2, 1, 2), (3, 1, 2)])) == {"2": 2, "4.5": 1}
    bars = histogram(read_ratings([(n, 1, n) for n in range(101)]))
    assert (len(bars), bars["0 to 10"], sum(bars.values())) == (10, 10, 101)


@pytest.mark.parametrize("step", [0, 0.5, 600, 86_400, 4e6, 1e8, 1e9])
def test_activity_counts_every_rating_in_a_few_periods(step):
    bars = activity(read_ratings([(n, 1, 4, -1e9 + n * step) for n in range(50)]))
    assert sum(bars.values()) == 50
    assert len(bars) <= MOST_BARS + 1


def test_activity_shows_quiet_periods():
    ratings = read_ratings([(1, 1, 4, "2020-01-31"), (1, 2, 4, "2020-09-01")])
    assert list(activity(ratings).items())[:2] == [("2020-01", 1), ("2020-02", 0)]
