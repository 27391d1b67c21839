"""Tells a stray value, such as one 99 or −1 among 1 to 5, from a rare real rating."""

import numpy as np
from numpy.typing import NDArray

from palate.data.scale import Scale

USUAL_TOPS = (5, 10, 20, 100)
NEVER_STRAY = Scale(0, USUAL_TOPS[0])

RARE = 0.01
"""Values just past a usual scale are stray up to this share. More of them make a wider scale."""
FEW = 0.25
"""Values far past a usual scale are stray up to this share: they are codes for "no answer"."""
FAR = 4
"""How many times the top of a scale is far past it."""
ENOUGH = 20
"""Among this many ratings, a single one counts as rare."""


def usual_bounds(
    ratings: NDArray[np.float64], counts: NDArray[np.int64] | None = None
) -> tuple[float, float]:
    """The bounds outside which a rating is stray. `counts` says how often each one was given.

    >>> usual_bounds(np.array([1, 2, 4, 5, 99, 3, -1, 4.0]))
    (0.0, 5.0)
    >>> usual_bounds(np.array([4, 5, 0.5, 8, 3]))
    (0.0, 10.0)
    """

    def count(marks: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(marks) if counts is None else counts[marks].sum())

    total = len(ratings) if counts is None else int(counts.sum())
    rare, few = max(RARE * total, total >= ENOUGH), FEW * total
    high = np.inf
    for top in USUAL_TOPS:
        above = count(ratings > top)
        if above <= rare or few >= above == count(ratings > FAR * top):
            high = float(top)
            break

    below, negative = ratings[ratings < 0], count(ratings < 0)
    if not negative:
        return 0.0, high
    # Thumbs (−1 and 1) and scales such as −2 to 2 are balanced about 0. Stars are not.
    highest = ratings[ratings <= high].max()
    if negative <= few and below.max() < -FAR * max(highest, 1):
        return 0.0, high
    lopsided = highest > 3 and below.min() != -highest
    coded = negative <= few and len(np.unique(below)) == 1 and below[0] in (-1, -9)
    return (0.0 if lopsided and (coded or negative <= rare) else -np.inf), high
