import math

import pytest

import palate
from palate.data import find_items


def test_it_scores_the_very_lists_that_recommend_gives():
    ratings, items = palate.simulate(8000)
    found = palate.evaluate(ratings, "taste", items=items, protocol="next")
    rec = palate.Recommender(items=items).fit(ratings.take(slice(7200)))
    ranks = {"next": [], "trending": [], "popular": []}
    for user, item, rating, time in ratings.to_frame()[7200:].rows():
        if rating >= 4 and len(rec.ratings(user)):
            for by, kept in ranks.items():
                listed = [found.item for found in rec.recommend(user, by=by, at=time)]
                kept.append(listed.index(item) + 1 if item in listed else None)
        rec.rate(user, item, rating, time)

    assert [frame["rank"].to_list() for frame in found.predictions()] == list(ranks.values())
    gains = [1 / math.log2(1 + rank) for rank in ranks["next"] if rank]
    assert found["taste"].hit_rate == len(gains) / len(ranks["next"])
    assert found["taste"].ndcg == pytest.approx(sum(gains) / len(ranks["next"]))


@pytest.mark.parametrize(
    ("data", "scored", "least", "least_at_a_visits_start"),
    [
        ("ml-100k", 2454, 0.21, 0),
        ("ml-latest-small", 4079, 0.15, 0),
        ("ml-1m", 34_713, 0.16, 0.098),
        ("movietweetings-100k", 4053, 0.18, 0.198),
        ("amazon-ca", 2350, 0.042, 0),
    ],
)
def test_lists_on_real_data_beat_the_baselines(
    shared, data, scored, least, least_at_a_visits_start
):
    folder = shared / "data" / data
    ours, trending, popular = palate.evaluate(
        folder, "taste", items=find_items(folder), protocol="next"
    )
    assert ours.n == pytest.approx(scored, rel=0.01)
    assert ours.hit_rate >= max(least, trending.hit_rate, popular.hit_rate)
    if least_at_a_visits_start:
        assert ours.visit_starts.hit_rate >= max(
            least_at_a_visits_start, trending.visit_starts.hit_rate
        )
