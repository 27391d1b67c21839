"""How ratings are spread over the scale and over time."""

from itertools import pairwise

import numpy as np

from palate.data.ratings import Ratings

MOST_BARS = 24
PERIODS = {"h": 3_600, "D": 86_400, "W": 604_800, "M": 2_629_746, "3M": 7_889_238, "Y": 31_556_952}
PERIODS |= {"10Y": 315_569_520, "200Y": 6_311_390_400}
"""NumPy's name for each length of period, and about how many seconds it has."""


def histogram(ratings: Ratings) -> dict[str, int]:
    """How many ratings have each value, or lie in each tenth of the scale if there are many."""
    values, counts = np.unique(ratings.values, return_counts=True)
    labels = [f"{value:.12g}" for value in values[: MOST_BARS + 1]]
    if len(values) > MOST_BARS:
        counts, edges = np.histogram(values, 10, ratings.scale, weights=counts)
        labels = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    return dict(zip(labels, counts.tolist(), strict=True))


def activity(ratings: Ratings) -> dict[str, int]:
    """How many ratings were given in each period, by its start in UTC."""
    if not ratings.timed:
        return {}
    first, last = np.floor(ratings.times[[0, -1]]).astype("datetime64[s]")
    span = ratings.times[-1] - ratings.times[0]
    unit = next(unit for unit, seconds in PERIODS.items() if span < MOST_BARS * seconds)
    starts = np.arange(first.astype(f"datetime64[{unit}]"), last.astype(f"datetime64[{unit}]") + 1)
    rows = np.searchsorted(ratings.times, starts.astype("datetime64[s]").astype(np.float64))
    labels = [str(start).replace("T", " ") + ":00" * (unit == "h") for start in starts]
    return dict(zip(labels, np.diff(rows, append=len(ratings)).tolist(), strict=True))
