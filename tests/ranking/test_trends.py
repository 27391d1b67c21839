import numpy as np
import pytest

import palate
from palate.ranking.state import LEADERS, WEEK

DAY = 86_400


def trending(rec, n=10):
    return [found.item for found in rec.recommend(n=n, by="trending")]


@pytest.fixture
def rec():
    return palate.Recommender("mean").fit(palate.simulate(20_000)[0])


def test_a_pick_counts_half_as_much_a_week_later():
    hours = range(14 * 24 * 8)
    rec = palate.Recommender("mean").learn([(n, f"filler {n}", 3, n * 450) for n in hours])
    trend = rec._engine.ranker.items["trend"][:, WEEK]
    assert trend[1 + 7 * 24 * 8] / trend[1] == pytest.approx(2)


@pytest.mark.parametrize("when", [None, "2090-01-01", 1])
def test_a_few_ratings_far_from_the_rest_do_not_take_over(rec, when):
    before = trending(rec)
    for n in range(5):
        rec.rate(f"new {n}", f"novelty {n}", 5, at=when)
    assert trending(rec) == before


def test_trends_keep_moving_after_a_wild_timestamp(rec):
    rec.rate("traveller", "1", 5, at="2090-01-01")
    rec.learn([(f"fan {n}", "hit", 5, 1.75e9 + n) for n in range(60)])
    rec.learn([(f"fan {n}", f"hit {n % 3}", 5, 1.76e9 + n * DAY) for n in range(3000)])
    assert set(trending(rec, 3)) == {"hit 0", "hit 1", "hit 2"}


def test_the_leaders_are_the_top_of_all_trends_even_after_rescaling():
    ratings, _ = palate.simulate(150_000, items=2000)
    rec = palate.Recommender("mean").fit(
        ratings.to_frame().with_columns(time=np.arange(150_000) * 1e4)
    )
    ranker = rec._engine.ranker
    trend = ranker.items["trend"][:, WEEK]
    assert ranker.totals["unit"][0, WEEK] < 1e50  # Without rescaling it would be 2³⁷⁵.
    assert trend[ranker.leaders].tolist() == sorted(trend, reverse=True)[:LEADERS]
