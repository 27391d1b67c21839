import math

from palate import Recommender


def test_latest_and_counts_say_what_is_stored():
    rec = Recommender().fit([("cy", "heat", 1), ("cy", "up", 5)])
    rec.rate("ann", "heat", 4, at=100)
    rec.seen("ann", "up", at=200)
    rec.rate("bob", "up", 4, at=300)
    assert (rec.latest(), rec.latest("ann"), rec.latest("ann", "heat")) == (300, 200, 100)
    assert (rec.latest("ann", "up"), rec.latest("nobody"), rec.latest("cy")) == (
        None,
        None,
        -math.inf,
    )
    rec.forget("bob")
    assert rec.counts() == {"ratings": 3, "users": 2, "items": 2}
