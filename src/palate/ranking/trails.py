"""Each user's latest picks, and how much they liked them."""

import math

import numpy as np

from palate.compiled import Record, step
from palate.ranking.state import MET_WORDS, TRAIL

VISIT_GAP = 3600.0  # Seconds. A longer pause starts a new visit.

# Liking is a rating's place on the scale, from 0 to 1. A trail keeps it in hundredths.
DISLIKED, LIKED = 0.375, 0.75  # Below two and a half of five stars; from four.
UNRATED = 255
SEEN = 0.75  # To buy or watch something counts as just liking it.


@step
def remember(trail: Record, item: int, liking: float, time: float) -> None:
    """Add a pick. `liking` is NaN if the item was only seen."""
    for back in range(TRAIL - 1, 0, -1):
        trail.items[back], trail.liking[back] = trail.items[back - 1], trail.liking[back - 1]
    trail.items[0], trail.liking[0] = item, _stored(liking)
    trail.tied = trail.tied + 1 if time == trail.time else 1
    trail.visit = 1 if time - trail.time >= VISIT_GAP else trail.visit + 1
    trail.picks += 1
    trail.time = time
    meet(trail, item)


@step
def revise(trail: Record, item: int, liking: float) -> bool:
    """Change how much the item is liked, and say whether it is on the trail at all."""
    for back in range(TRAIL):
        if trail.items[back] == item:
            trail.liking[back] = _stored(liking)
            return True
    return False


@step
def liking_at(trail: Record, back: int) -> float:
    liking: float = SEEN if trail.liking[back] == UNRATED else trail.liking[back] / 100
    return liking


@step
def meet(trail: Record, item: int) -> None:
    trail.met[(item >> 6) % MET_WORDS] |= np.uint64(1) << np.uint64(item & 63)


@step
def may_have_met(trail: Record, item: int) -> bool:
    """False only if the user has never picked the item: a Bloom filter with one hash."""
    return bool(trail.met[(item >> 6) % MET_WORDS] >> np.uint64(item & 63) & np.uint64(1))


@step
def _stored(liking: float) -> int:
    return UNRATED if math.isnan(liking) else round(100 * liking)
