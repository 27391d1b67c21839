"""What the taste models remember.

Users and items are alike: each is a Gaussian belief about a vector of a level, a mood and 14
factors, though an item's mood stays 0. Ratings are in *spreads*: the rating less the usual rating,
over the usual deviation. A row of zeros is someone of whom nothing is known, so tables grow
without being filled in.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from palate.compiled import Table, record
from palate.models.taste.simd import DIAGONALS, LANES

Singles: TypeAlias = NDArray[np.float32]

LEVEL, MOOD, FIRST_FACTOR = 0, 1, 2  # The lanes of a belief.
FACTORS = LANES - FIRST_FACTOR
USERS, ITEMS = 0, 1  # The rows of `State.priors`.
GENRE_SLOTS = 21  # As many likings as keep a row to 1,024 bytes. Further genres share them.
INPUTS, UNITS = 32, 32  # Of the head: two SIMD registers each.

VECTOR, MATRIX = ("f4", LANES), ("f4", (DIAGONALS, LANES))  # Every matrix is symmetric.

USERS_ONLY = ("leaning", "liking", "liking_certainty")
# A user or an item. What a prediction reads comes first, and arrays start on a cache line.
PARTY = record(
    mean=VECTOR,
    time="f8",  # Of the latest rating.
    count="i4",
    last_item="i4",
    excess_noise="f4",  # Its ratings scatter with 1 + this times the usual variance.
    doubt="f4",  # The variance that an item's belief typically adds to a forecast.
    last="f4",
    last_error="f4",
    earlier="f4",  # The rating before the last.
    average="f4",
    recent="f4",  # An average of the last few ratings.
    top_share="f4",  # Of ratings at the top of the scale.
    repeat_share="f4",  # Of ratings that equal the one before.
    haste="f4",  # From 0 to 1: how quickly the last few ratings followed each other.
    usual_level="f4",  # Of the items that a user has lately rated.
    usual_fame="f4",
    leaning=VECTOR,  # How a user's errors have gone with items' traits: see `leanings.py`.
    pull=VECTOR,  # What it says about the prior of each partner: see `refit/priors.py`.
    pulled=VECTOR,  # The sum of its partners' pulls.
    liking=("f4", GENRE_SLOTS),
    liking_certainty=("u2", GENRE_SLOTS),  # The precision that ratings have added to the prior's.
    covariance=MATRIX,
)
# An item goes without the vectors that only a user has.
ITEM = record(**{name: PARTY[name] for name in PARTY.names or () if name not in USERS_ONLY})
GENRE = record(pull=VECTOR, level="f4", certainty="f4")
PRIOR = record(
    mean=VECTOR,
    typical=VECTOR,  # The mean over all ratings. A prediction's parts are measured from it.
    covariance=MATRIX,
    precision=MATRIX,
)
# The user's mood at one rating, and what was left unexplained. Its row is the rating's serial.
TRACE = record(mood="f4", error="f4")
HEAD = record(
    centre=("f4", INPUTS),
    variance=("f4", INPUTS),
    gain=("f4", INPUTS),
    weights=("f4", (INPUTS, UNITS)),
    shift=("f4", UNITS),
    direct_shift=("f4", INPUTS),
    stretch=("f4", UNITS),
    direct_stretch=("f4", INPUTS),
    reach="f8",  # Half of the 80% range, in expected absolute errors.
    steps="i8",
)
OVERALL = record(
    centre="f8",
    spread="f8",
    weight="f8",  # Of the ratings behind `centre` and `spread`.
    level="f8",
    level_variance="f8",
    noise="f8",
    squared_error="f8",  # The recent mean, over forecasts made before the rating was known.
    newcomer_share="f8",  # Of ratings that are their user's first.
    time="f8",  # Of the rating that was learned last.
    refitted="i8",  # How many ratings had been learned at the last refit.
    withdrawn="f8",  # Between `unlearn` and `learn`, the rating being replaced. Otherwise NaN.
    withdrawn_time="f8",
    withdrawn_was_last="?",
)
# The forecast and the head's verdict for one pair, which `learn` takes over from `predict`.
THOUGHT = record(
    x=VECTOR,  # The user's mean, as the forecast used it.
    y=VECTOR,  # The item's.
    traits=VECTOR,
    inputs=("f4", INPUTS),
    units=("f4", UNITS),
    total="f8",
    shift="f8",  # The head's correction to `total`.
    deviation="f8",  # Of the error, as a multiple of the usual noise's.
    stretch="f8",  # The head's correction to the range.
    fade="f8",
    user="i8",  # The stranger, if there is nothing to take over.
    item="i8",
    time="f8",
)


class State(NamedTuple):
    overall: Table
    priors: Table
    users: Table
    items: Table
    genres: Table
    traces: Table
    head: Table
    scratch: Table
