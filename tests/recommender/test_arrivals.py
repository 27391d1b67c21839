import random

import pytest

from palate import Recommender, simulate
from palate.recommender.arrivals import FEW, rate_rows, see_rows

AT = 2e9


@pytest.mark.parametrize("model", ["taste", "blend"])
@pytest.mark.parametrize("size", [FEW - 1, 5 * FEW])
def test_rows_are_learned_and_scored_as_they_would_be_one_by_one(model, size):
    ratings, items = simulate(1000)
    together, singly = (Recommender(model, items).fit(ratings) for _ in range(2))
    pick = random.Random(0).randrange
    users = [*singly.users()[:3], "new", "newer"]

    for start in (1.7e9, 1.8e9):
        # Few pairs and times out of order, so that there are retries, corrections and late rows.
        rows = [
            [users[pick(5)], str(pick(40)), 1.0 + pick(5), start + pick(999)] for _ in range(size)
        ]
        errors = []
        for user, item, rating, time in rows:
            count, predicted = len(singly), singly.predict(user, item, time).rating
            singly.rate(user, item, rating, time)
            errors += [predicted - rating] * (len(singly) - count)
        assert rate_rows(together, rows) == errors
        assert 0 < len(errors) < size

        views = [[users[pick(5)], str(40 + pick(40)), start + pick(999)] for _ in range(size)]
        see_rows(together, views)
        for view in views:
            singly.seen(*view)

    assert together.ratings().equals(singly.ratings())
    assert together.recommend_many(at=AT).equals(singly.recommend_many(at=AT))
