"""Both papers' experiments, with each published figure beside ours."""

from palate.data import Catalog, Ratings
from palate.evaluation.papers import improved_timefly, oh_choi
from palate.evaluation.papers.study import Study

__all__ = ["Study", "reproduce"]


def reproduce(
    ratings: Ratings, catalog: Catalog | None, *, users: int | None = None, seed: int = 0
) -> list[Study]:
    """Run both experiments. The second takes that many random `users`, or else all of them."""
    return [oh_choi.study(ratings), improved_timefly.study(ratings, catalog, users, seed)]
