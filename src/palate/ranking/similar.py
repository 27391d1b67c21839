"""Items related to an item: those that people pick around it, and those of its genres."""

import math

from palate.compiled import kernel, step, wide
from palate.ranking import mix
from palate.ranking.best import Heap, key_of, offer, sort_best_first
from palate.ranking.filters import Sieve, passes, pool_item, pool_size
from palate.ranking.links import SHRINKAGE, link_weight, links_of
from palate.ranking.state import Ranker

GENRE_BOOST = 3  # Sharing every genre makes a link this many times stronger again.


@kernel
def find_similar(ranker: Ranker, sieve: Sieve, item: int, heap: Heap) -> tuple[int, int]:
    """Fill the heap, best first. Say how many items it holds, and how many of them are linked."""
    for bucket in links_of(ranker, item):
        for other in bucket.items:
            if other != item and passes(sieve, ranker, wide(other)):
                offer(heap, key_of(_closeness(ranker, item, wide(other)), wide(other)))
    linked = sort_best_first(heap)
    if linked == len(heap):
        return linked, linked

    rest = heap[linked:]
    for index in range(pool_size(sieve)):
        other = pool_item(sieve, index)
        overlap = mix.genre_overlap(ranker.items[item].genres, ranker.items[other].genres)
        key = key_of(overlap * math.log(SHRINKAGE + ranker.items[other].picks), other)
        if overlap and key > rest[0] and other != item and not link_weight(ranker, item, other):
            offer(rest, key if passes(sieve, ranker, other) else 0)
    return linked + sort_best_first(rest), linked


@step
def _closeness(ranker: Ranker, item: int, other: int) -> float:
    """Like a cosine, so that an item is not related to everything just for being popular."""
    both_ways = link_weight(ranker, item, other) + link_weight(ranker, other, item)
    overlap = mix.genre_overlap(ranker.items[item].genres, ranker.items[other].genres)
    return (
        both_ways * (1 + GENRE_BOOST * overlap) / math.sqrt(SHRINKAGE + ranker.items[other].picks)
    )
