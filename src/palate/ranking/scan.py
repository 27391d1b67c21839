"""The best items by one plain score, for lists that the shortlist does not order or cannot fill."""

from typing import Any

from palate.compiled import step, wide
from palate.history.entries import liking_of
from palate.models.loops import guess
from palate.ranking.best import Heap, key_of, offer
from palate.ranking.filters import Sieve, passes, pool_item, pool_size
from palate.ranking.shortlist import is_among
from palate.ranking.state import LEADERS, WEEK, Ranker
from palate.ranking.trends import share

ORDERS = ("next", "rating", "trending", "popular")
NEXT, RATING, BY_TREND, POPULAR = range(len(ORDERS))

WELL_RATED = 5  # With fewer ratings, an item comes after all the others in the order by rating.
THIN_PENALTY = 2  # More than the whole span of liking, which is 1.


@step
def by_rating(state: Any, ranker: Ranker, sieve: Sieve, time: float, heap: Heap) -> None:
    rated = sieve.rated
    for index in range(pool_size(sieve)):
        item = pool_item(sieve, index)
        penalty = THIN_PENALTY * (rated.items[item].count < WELL_RATED)
        if key_of(1.0 - penalty, item) > heap[0]:
            liking = liking_of(rated, guess(state, rated, sieve.user, item, time).rating)
            _consider(ranker, sieve, item, liking - penalty, 0, heap)


@step
def by_picks(ranker: Ranker, sieve: Sieve, order: int, drawn: int, heap: Heap) -> None:
    """Keep the best that pass, less the first `drawn` on the desk. `heap` must be empty."""
    if order != POPULAR and pool_size(sieve) > LEADERS:
        # No item that is neither linked nor a leader can beat the last leader.
        desk, pull, linked = ranker.scratch
        for item in linked[: desk[0].linked_count]:
            _consider(ranker, sieve, wide(item), _score(ranker, wide(item), order), drawn, heap)
        for item in ranker.leaders:
            if not pull[item].far:
                _consider(ranker, sieve, wide(item), _score(ranker, wide(item), order), drawn, heap)
        if heap[0] > key_of(share(ranker, wide(ranker.leaders[-1]), WEEK), 0):
            return
        heap[:] = 0
    for index in range(pool_size(sieve)):
        item = pool_item(sieve, index)
        _consider(ranker, sieve, item, _score(ranker, item, order), drawn, heap)


@step
def _score(ranker: Ranker, item: int, order: int) -> float:
    """For `NEXT`, pull and trend alone: the mix is too slow for every item."""
    if order == POPULAR:
        return float(ranker.items[item].picks)
    pull = ranker.scratch.pull[item]
    return share(ranker, item, WEEK) + (float(pull.near + pull.far) if order == NEXT else 0.0)


@step
def _consider(
    ranker: Ranker, sieve: Sieve, item: int, score: float, drawn: int, heap: Heap
) -> None:
    key = key_of(score, item)
    if key > heap[0] and not is_among(ranker.scratch.desk[0].items[:drawn], item):
        offer(heap, key if passes(sieve, ranker, item) else 0)
