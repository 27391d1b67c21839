"""What is believed before the first rating. A refit replaces most of it with what it learns."""

import math

import numpy as np

from palate.compiled import Floats, aligned_zeros
from palate.history import History
from palate.models.taste.head import new_head
from palate.models.taste.simd import packed
from palate.models.taste.state import (
    FACTORS,
    GENRE,
    ITEM,
    OVERALL,
    PARTY,
    PRIOR,
    THOUGHT,
    TRACE,
    USERS,
    State,
)
from palate.models.taste.units import IMAGINED_RATINGS
from palate.models.taste.visits import MOOD_VARIANCE

SQUARED_ERROR = 0.8  # Of early forecasts, which do little better than the mean.
# A rating's variance of 1 splits much like this among noise, users and items, on most data.
NOISE = 0.6
USER_VARIANCE = 0.12
ITEM_VARIANCE = 0.15
OVERALL_VARIANCE = 0.01  # The running mean of the ratings leaves little for the overall level.
# Items' factors start near 0, so users' must be free to be large, or neither would grow.
USER_FACTOR_VARIANCE = 0.225
ITEM_FACTOR_VARIANCE = 0.07


def first_variances(side: int) -> Floats:
    """The prior variance of each lane, for `USERS` or for `ITEMS`."""
    if side == USERS:
        return np.array([USER_VARIANCE, MOOD_VARIANCE] + [USER_FACTOR_VARIANCE] * FACTORS)
    return np.array([ITEM_VARIANCE, MOOD_VARIANCE] + [ITEM_FACTOR_VARIANCE] * FACTORS)


def blank_state(history: History) -> State:
    low, high = history.totals["low"], history.totals["high"]
    overall = np.zeros(1, OVERALL)
    overall["centre"], overall["spread"] = (low + high) / 2, (high - low) / 4
    overall["weight"], overall["withdrawn"] = IMAGINED_RATINGS, math.nan
    overall["noise"], overall["level_variance"] = NOISE, OVERALL_VARIANCE
    overall["squared_error"] = SQUARED_ERROR

    priors = aligned_zeros((2,), PRIOR)
    for side, prior in enumerate(priors):
        prior["covariance"] = packed(np.diag(first_variances(side)))
        prior["precision"] = packed(np.diag(1 / first_variances(side)))
    users, items, genres, traces = (np.zeros(0, kind) for kind in (PARTY, ITEM, GENRE, TRACE))
    return State(
        overall, priors, users, items, genres, traces, new_head(), aligned_zeros((1,), THOUGHT)
    )
