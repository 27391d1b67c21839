"""The candidates for one list: the items that a user's trail pulls hardest, and the trending."""

from typing import Any

import numpy as np

from palate.compiled import Indices, Record, step, wide
from palate.dispatch import generic
from palate.history import STRANGER
from palate.ranking.best import Heap, bits_of, item_of
from palate.ranking.links import SHRINKAGE, links_of
from palate.ranking.state import GRADES, LINKED, SHORTLIST, TRAIL, WAYS, Ranker
from palate.ranking.trails import DISLIKED, liking_at

# Two pulls, which fade quickly and slowly along the trail. The mix learns which matters when.
NEAR_FADE, FAR_FADE = 0.5 ** np.arange(TRAIL), 0.85 ** np.arange(TRAIL)


@generic
def admits(sieve: Any, ranker: Ranker, item: int) -> bool:
    """Whether the item may be listed."""
    raise NotImplementedError


@generic
def sift(sieve: Any, ranker: Ranker) -> None:
    """`strike` each linked item that the sieve does not admit. A sieve may know a quicker way."""
    strike_each(sieve, ranker)


@step
def strike_each(sieve: Any, ranker: Ranker) -> None:
    for item in ranker.scratch.linked[: ranker.scratch.desk[0].linked_count]:
        strike(ranker, STRANGER if admits(sieve, ranker, wide(item)) else wide(item))


@step
def gather(ranker: Ranker, trail: Record) -> None:
    """Add up the pull of the trail's items on those that they link to. Call `clear` afterwards."""
    pull, linked, count = ranker.scratch.pull, ranker.scratch.linked, 0
    pull[STRANGER].far = 1  # Empty links point here, and must not look newly met.
    for back in range(min(trail.picks, TRAIL)):
        # A disliked item pulls in nothing.
        source = wide(trail.items[back]) if liking_at(trail, back) >= DISLIKED else STRANGER
        scale = (source != STRANGER) / (ranker.items[source].picks + SHRINKAGE)
        near, far = np.float32(scale * NEAR_FADE[back]), np.float32(scale * FAR_FADE[back])
        ranker.scratch.desk[0].reach[back] = far
        for bucket in links_of(ranker, source):
            for way in range(WAYS):
                target, weight = np.uint32(bucket.items[way]), bucket.weights[way]
                row = pull[target]
                linked[np.uint64(count)] = target
                count += row.far == 0
                row.near += near * weight
                row.far += far * weight
    ranker.scratch.desk[0].linked_count = count


@step
def clear(ranker: Ranker) -> None:
    desk, pull, linked = ranker.scratch
    for item in linked[: desk[0].linked_count]:
        pull[item].near = pull[item].far = 0
    pull[STRANGER].near = pull[STRANGER].far = desk[0].linked_count = 0


@step
def strike(ranker: Ranker, item: int) -> None:
    """Take a linked item out of the running, by making its pull negative."""
    row = ranker.scratch.pull[item]
    row.near = np.float32(-2) * row.far


@step
def draw_up(ranker: Ranker, sieve: Any) -> int:
    """Put the most strongly pulled and the leading items on the desk, and say how many."""
    desk = ranker.scratch.desk[0]
    sift(sieve, ranker)
    count = _take_strongest(ranker)
    wanted = SHORTLIST if count < LINKED // 2 else count + SHORTLIST - LINKED
    for leader in ranker.leaders:
        if count == wanted or leader == STRANGER:
            break
        if not is_among(desk.items[:count], wide(leader)) and admits(sieve, ranker, wide(leader)):
            desk.items[count] = leader
            count += 1
    return count


@step
def _take_strongest(ranker: Ranker) -> int:
    """A counting sort by grade of pull, cut off at `LINKED`. A heap takes four times as long."""
    desk, linked = (
        ranker.scratch.desk[0],
        ranker.scratch.linked[: ranker.scratch.desk[0].linked_count],
    )
    places = desk.grades
    places[:] = 0
    for item in linked:
        places[_grade(ranker, item)] += 1
    count = 0
    for grade in range(GRADES - 1, 0, -1):
        places[grade], count = count, count + places[grade]
    places[0] = LINKED
    for item in linked:
        own = _grade(ranker, item)
        if places[own] < LINKED:
            desk.items[places[own]] = item
            places[own] += 1
    return min(count, LINKED)


@step
def _grade(ranker: Ranker, item: int) -> np.uint64:
    """From 1 for a faint pull to `GRADES` − 1 for a pull of 4 or more, or 0 if struck."""
    row = ranker.scratch.pull[np.uint32(item)]
    bits = bits_of(row.near + row.far)
    return np.uint64(min(max((bits - bits_of(4.0) >> 20) + GRADES, bits > 0), GRADES - 1))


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
