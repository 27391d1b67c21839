"""The candidates for one list: the items that a user's trail pulls hardest, and the trending."""

from typing import Any

import numpy as np

from palate.compiled import Indices, Record, step, wide
from palate.dispatch import generic
from palate.history import STRANGER
from palate.ranking.best import Heap, item_of, key_of, offer
from palate.ranking.links import SHRINKAGE, links_of
from palate.ranking.state import LINKED, SHORTLIST, TRAIL, WAYS, WEEK, Ranker
from palate.ranking.trails import DISLIKED, liking_at
from palate.ranking.trends import share

SOURCES = 12  # How far back along the trail the pull reaches.
NEAR_FADE, FAR_FADE = 0.5, 0.85  # For each step back. The mix learns which matters when.


@generic
def admits(sieve: Any, ranker: Ranker, item: int) -> bool:
    """Whether the item may be listed."""
    raise NotImplementedError


@step
def gather(ranker: Ranker, trail: Record) -> None:
    """Add up the pull of the trail's items on those that they link to. Call `clear` afterwards."""
    pull, linked, count = ranker.scratch.pull, ranker.scratch.linked, 0
    pull[STRANGER].far = 1  # Empty links point here, and must not look newly met.
    for back in range(min(trail.picks, SOURCES, TRAIL)):
        near, far = source_weights(ranker, trail, back)
        for bucket in links_of(ranker, wide(trail.items[back]) if far else STRANGER):
            for way in range(WAYS):
                target, weight = np.uint32(bucket.items[way]), bucket.weights[way]
                row = pull[target]
                linked[np.uint64(count)] = target
                count += row.far == 0
                row.near += near * weight
                row.far += far * weight
    ranker.scratch.desk[0].linked_count = count


@step
def source_weights(ranker: Ranker, trail: Record, back: int) -> tuple[np.float32, np.float32]:
    """What a unit of link from an item on the trail adds. A disliked item pulls in nothing."""
    scale = (liking_at(trail, back) >= DISLIKED) / (
        ranker.items[trail.items[back]].picks + SHRINKAGE
    )
    return np.float32(scale * NEAR_FADE**back), np.float32(scale * FAR_FADE**back)


@step
def clear(ranker: Ranker) -> None:
    desk, pull, linked = ranker.scratch
    for item in linked[: desk[0].linked_count]:
        pull[item].near = pull[item].far = 0
    pull[STRANGER].near = desk[0].linked_count = 0


@step
def draw_up(ranker: Ranker, sieve: Any) -> int:
    """Put the most strongly pulled and the leading items on the desk, and say how many."""
    desk, pull, linked = ranker.scratch.desk[0], ranker.scratch.pull, ranker.scratch.linked
    desk.heap[:] = 0
    for target in linked[: desk.linked_count]:
        key = key_of(pull[target].near + pull[target].far, wide(target))
        if key > desk.heap[0] and admits(sieve, ranker, wide(target)):
            offer(desk.heap, key)
    count = add_kept(desk.items, 0, desk.heap)

    wanted = SHORTLIST if count < LINKED // 2 else count + SHORTLIST - LINKED
    for leader in ranker.leaders:
        if count == wanted or leader == STRANGER:
            break
        if not is_among(desk.items[:count], wide(leader)) and admits(sieve, ranker, wide(leader)):
            desk.items[count] = leader
            count += 1
    return count


@step
def appeal(ranker: Ranker, item: int) -> float:
    """A rough score that is quick enough for every item, to order those beyond the shortlist."""
    row = ranker.scratch.pull[item]
    return float(row.near + row.far) + share(ranker, item, WEEK)


@step
def add_kept(items: Indices, count: int, heap: Heap) -> int:
    for key in heap:
        if key:
            items[count] = item_of(key)
            count += 1
    return count


@step
def is_among(items: Indices, item: int) -> bool:
    matches = 0
    for index in range(len(items)):
        matches += items[index] == item
    return matches > 0
