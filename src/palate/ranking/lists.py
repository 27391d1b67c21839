"""Top-N lists, each item with its predicted rating and its reason.

The order never depends on how many items are asked for, so pages do not overlap.
"""

import math
from typing import Any, NamedTuple

from palate.compiled import Indices, Record, Table, kernel, record, step, wide
from palate.history import STRANGER, History
from palate.history.entries import liking_of
from palate.models.loops import guess
from palate.ranking import mix, scan, shortlist
from palate.ranking.best import Heap, item_of, key_of, offer, sort_best_first
from palate.ranking.filters import Filters, Sieve
from palate.ranking.links import link_weight
from palate.ranking.scan import NEXT, RATING
from palate.ranking.state import TRAIL, TRENDING, Ranker
from palate.ranking.trails import LIKED, UNRATED, liking_at

# How the user met the items that led to a recommendation.
NO_SOURCE, LIKED_IT, RATED_IT, SAW_IT, UNTRIED = range(5)
LISTED = record(item="i4", rating="f8", low="f8", high="f8", how="i4", first="i4", second="i4")

# The chance of liking an item is a logistic curve over the scale, in its predicted rating.
EVEN_CHANCE, CURVE_WIDTH = 0.625, 0.125
LIKING_WEIGHT = 1.0
CLEAR_PULL = 0.002  # A weaker pull is no reason for a recommendation.


class Query(NamedTuple):
    order: int
    time: float
    offset: int
    item_count: int
    filters: Filters


@kernel
def list_all(
    state: Any,
    rated: History,
    seen: History,
    ranker: Ranker,
    query: Query,
    users: Indices,
    heap: Heap,
    lists: Table,
) -> None:
    """Fill each user's row of `lists`, and end a short one with the stranger.

    `heap` is working memory, as long as the offset and a row together.
    """
    for row, user in enumerate(users):
        sieve = Sieve(query.filters, rated, seen, wide(user), query.item_count)
        shortlist.gather(ranker, ranker.users[user])
        heap[:] = 0
        count = drawn = 0
        if query.order == NEXT:
            drawn = _order_shortlist(state, ranker, sieve, query.time, heap)
            count = sort_best_first(heap)
        if count < len(heap):
            if query.order == RATING:
                scan.by_rating(state, ranker, sieve, query.time, heap)
            else:
                scan.by_picks(ranker, sieve, query.order, drawn, heap[count:])
            count += sort_best_first(heap[count:])
        shortlist.clear(ranker)

        for place, listed in enumerate(lists[row]):
            rank = query.offset + place
            listed.item = item = item_of(heap[rank]) if rank < count else STRANGER
            listed.rating, listed.low, listed.high = guess(
                state, rated, sieve.user, item, query.time
            )
            _give_reason(ranker, ranker.users[user], item, listed)


@step
def _order_shortlist(state: Any, ranker: Ranker, sieve: Sieve, time: float, heap: Heap) -> int:
    """Keep the items most likely to be picked and then liked. Give the shortlist's length."""
    desk, trail = ranker.scratch.desk[0], ranker.users[sieve.user]
    count = shortlist.draw_up(ranker, sieve)
    if count < 2 * TRENDING:  # A narrow filter has left few of the linked and leading items.
        spare = desk.heap
        spare[:] = 0
        scan.by_picks(ranker, sieve, NEXT, count, spare)
        count = shortlist.add_kept(desk.items, count, spare)
    mix.score(ranker, trail, mix.context_of(trail, time), count)

    for place in range(count):
        item, picking = wide(desk.items[place]), desk.scores[place]
        if key_of(picking, item) > heap[0]:  # Liking only lowers a score.
            rating = guess(state, sieve.rated, sieve.user, item, time).rating
            odds_against = math.exp((EVEN_CHANCE - liking_of(sieve.rated, rating)) / CURVE_WIDTH)
            offer(heap, key_of(picking - LIKING_WEIGHT * math.log1p(odds_against), item))
    return count


@step
def _give_reason(ranker: Ranker, trail: Record, item: int, listed: Record) -> None:
    """Name the one or two items on the trail that pull the item hardest."""
    first = second = 0  # Keys of a pull and a place on the trail.
    for back in range(min(trail.picks, TRAIL)):
        weight = link_weight(ranker, wide(trail.items[back]), item)
        pull = weight * ranker.scratch.desk[0].reach[back]
        key = key_of(pull, back) * (pull > CLEAR_PULL)
        first, second = max(first, key), max(second, min(first, key))
    listed.how = _how(trail, first) if ranker.items[item].picks else UNTRIED
    listed.first = trail.items[item_of(first)] if first else STRANGER
    alike = second and _how(trail, second) == listed.how
    listed.second = trail.items[item_of(second)] if alike else STRANGER


@step
def _how(trail: Record, key: int) -> int:
    if not key:
        return NO_SOURCE
    back = item_of(key)
    if trail.liking[back] == UNRATED:
        return SAW_IT
    return LIKED_IT if liking_at(trail, back) >= LIKED else RATED_IT
