"""Transitions: for each item, a bounded table of the items that people pick around it."""

from palate.compiled import Record, Table, step, view, wide
from palate.history.entries import GOLDEN_RATIO
from palate.ranking.instructions import find_way
from palate.ranking.state import WAYS, Ranker
from palate.ranking.trails import VISIT_GAP

REACH = 8  # A pick is linked with this many before it,
FADE = 0.85  # this much more weakly for each step back.
BACKWARD = 0.5  # Of a forward link. Picks made at one time have no order, and get it all.
ACROSS_VISITS = 0.5
SHRINKAGE = 10  # Imagined picks, so that a rare item's few links do not look certain.
WEAR = 0.25  # Of a newcomer's weight, taken off the weakest link when it finds no room.

# An item's table grows with its picks, so a long tail of rare items costs little.
SMALL, MEDIUM, LARGE = 2, 8, 32  # Buckets. Eight times as many find no more hits.
MEDIUM_FROM, LARGE_FROM = 3, 16


@view
def links_of(ranker: Ranker, item: int) -> Table:
    row = ranker.items[item]
    return ranker.buckets[row.first_bucket : row.first_bucket + row.buckets]


@step
def link_weight(ranker: Ranker, source: int, target: int) -> float:
    if not ranker.items[source].buckets:
        return 0.0
    bucket = _bucket(ranker, source, target)
    found = find_way(bucket, target)
    return float(bucket.weights[found & WAYS - 1] * (found < 0))


@step
def link(ranker: Ranker, trail: Record, item: int, time: float) -> None:
    """Link a pick with those on the user's trail, both ways."""
    _grow(ranker, item)
    tied = trail.tied if time == trail.time else 0
    visit = 0 if time - trail.time >= VISIT_GAP else trail.visit
    strength = 1.0
    for back in range(min(trail.picks, REACH)):
        earlier = wide(trail.items[back])
        weight = strength if back < visit else strength * ACROSS_VISITS
        if ranker.items[earlier].buckets:
            _strengthen(ranker, earlier, item, weight)
        _strengthen(ranker, item, earlier, weight if back < tied else weight * BACKWARD)
        strength *= FADE


@step
def _strengthen(ranker: Ranker, source: int, target: int, weight: float) -> None:
    """Add to a link. In a full bucket, newcomers wear the weakest down until one takes over."""
    bucket = _bucket(ranker, source, target)
    found = find_way(bucket, target)
    way = found & WAYS - 1
    # Arithmetic in place of branches, which would be mispredicted half of the time.
    old, known = bucket.weights[way], found < 0
    holds_out = (old > weight) & ~known
    bucket.items[way] = target + holds_out * (bucket.items[way] - target)
    bucket.weights[way] = old * (known | holds_out) + weight * (1 - (1 + WEAR) * holds_out)


@step
def _grow(ranker: Ranker, item: int) -> None:
    row, totals = ranker.items[item], ranker.totals[0]
    size = SMALL if row.picks < MEDIUM_FROM else MEDIUM if row.picks < LARGE_FROM else LARGE
    if size > row.buckets:
        old = links_of(ranker, item)
        row.first_bucket, row.buckets = totals.buckets_used, size
        totals.buckets_used += size
        for bucket in old:
            for way in range(WAYS):
                if bucket.items[way]:
                    _strengthen(ranker, item, wide(bucket.items[way]), float(bucket.weights[way]))


@step
def _bucket(ranker: Ranker, source: int, target: int) -> Record:
    row = ranker.items[source]
    return ranker.buckets[
        row.first_bucket + ((target * GOLDEN_RATIO & 0xFFFFFFFF) * row.buckets >> 32)
    ]
