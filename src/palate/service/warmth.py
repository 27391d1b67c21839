"""Getting kernels compiled and loaded before a request needs them."""

from typing import Any

from palate.models import Model
from palate.recommender import Recommender
from palate.recommender.arrivals import FEW, rate_rows, see_rows


def rehearse(model: Model[Any]) -> None:
    """Make each call that a request can make, on a recommender that is then thrown away."""
    items = [{"item": name, "title": name, "genres": "Drama"} for name in ("one", "two")]
    recommender = Recommender(model, items)
    for user in ("ann", "bob"):
        recommender.rate(user, "one", 4)
        recommender.seen(user, "two")
    rate_rows(recommender, [[str(user), "one", 3.0, 0.0] for user in range(FEW)])
    see_rows(recommender, [[str(user), "two", 0.0] for user in range(FEW)])
    prime(recommender)
    recommender.explain("ann", "two")
    recommender.similar("one")
    recommender.recommend(history={"one": 4})
    recommender.unrate("ann", "one")
    recommender.forget("bob")


def prime(recommender: Recommender) -> None:
    """Do what a new recommender would otherwise leave to its first requests."""
    recommender.predict("anyone", "anything")
    recommender.recommend()
    recommender.search("anything")
