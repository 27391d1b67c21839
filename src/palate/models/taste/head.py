"""The head: a small network, trained by SGD, that corrects the filter and sets the 80% range.

It learns what a sum of Gaussians cannot say: that ratings pile up at the top of a scale, that
people repeat themselves, or that they rate their favourites first.
"""

import math
from typing import NamedTuple

import numpy as np

from palate.compiled import Record, Table, aligned_zeros, step
from palate.models.taste.forecast import Forecast, openness, parts_of
from palate.models.taste.habits import SAME, nearness
from palate.models.taste.simd import (
    Vector,
    load,
    outer,
    root,
    store,
    vector,
    where_positive,
    with_lane,
)
from palate.models.taste.state import HEAD, INPUTS, UNITS, State
from palate.models.taste.visits import Visit, gap_between

FIRST_WEIGHTS = 0.11  # About 1/√(2·INPUTS), so that each unit starts in its working range.
FIRST_SHIFT = 0.05  # Small, so that units must agree to move a prediction.
HIDDEN_RATE = 0.2  # A unit's gradient passes through its small shift, so this one is large.
SHIFT_RATE = 0.0003
STRETCH_RATE = 0.001
SETTLING = 9000.0  # Ratings. The rates then fall as 1/√ratings,
LEAST_PACE = 0.1  # down to this share, so that the head still follows a change.
LARGEST_ERROR = 4.0  # Spreads. One wild rating must not throw the weights.

INPUT_SIZE = 0.5  # The deviation that every input is scaled to.
INPUT_FLOOR = 0.02  # A variance, added so that an input that hardly varies is not magnified.
INPUT_PRIOR = 20.0  # Imagined ratings behind the first estimate of an input's mean and variance.
INPUT_RATE = 5e-05  # Slow, so that the weights have time to follow.

COVERAGE = 0.8
FIRST_REACH = 1.6  # For a Gaussian, 80% of errors are within 1.6 mean absolute errors,
MEAN_ERROR = 0.55  # and that is 0.8 deviations, of a noise that is half of all the variance.
STRANGENESS = 0.35  # The variance that an unknown user or item adds, as a share of the noise.
LEAST_STRETCH = 0.1  # A range never closes,
LEAST_REACH = 0.5  # even when a run of exact predictions has covered more than 80%.
REACH_RATE = 0.003  # Coverage is held to its mark over a few thousand ratings.


class Verdict(NamedTuple):
    inputs: Vector
    units: Vector
    shift: float  # To add to the forecast.
    deviation: float  # Of the error, as a multiple of the usual noise's.
    stretch: float  # To add to `MEAN_ERROR`.


def new_head() -> Table:
    """A head that corrects nothing yet, because its units come in pairs that cancel."""
    head, random = aligned_zeros((1,), HEAD), np.random.default_rng(0)
    head["weights"] = np.tile(random.normal(0, FIRST_WEIGHTS, (INPUTS, UNITS // 2)), 2)
    head["shift"] = np.repeat([FIRST_SHIFT, -FIRST_SHIFT], UNITS // 2)
    head["gain"], head["variance"], head["reach"] = 1, INPUT_SIZE**2, FIRST_REACH
    return head


@step
def judge(
    state: State, user: Record, item: Record, expected: Forecast, visit: Visit, time: float
) -> Verdict:
    head = state.head[0]
    signals = _signals(state, user, item, expected, visit, time)
    inputs = with_lane((signals - load(head.centre)) * load(head.gain), 0, 1.0)
    sums = inputs @ load(head.weights)
    units = where_positive(sums, sums)
    shift = units @ load(head.shift) + inputs @ load(head.direct_shift)
    stretch = units @ load(head.stretch) + inputs @ load(head.direct_stretch)
    return Verdict(inputs, units, shift, _deviation(user, item, visit), stretch)


@step
def half_range(head: Record, verdict: Verdict, trust: float) -> float:
    stretch = max(MEAN_ERROR + trust * verdict.stretch, LEAST_STRETCH)
    half: float = head.reach * stretch * verdict.deviation
    return half


@step
def train(head: Record, verdict: Verdict, filter_error: float, voice: float) -> None:
    inputs, units = verdict.inputs, verdict.units
    error = min(max(filter_error - verdict.shift, -LARGEST_ERROR), LARGEST_ERROR)
    missed = abs(error) > half_range(head, verdict, 1.0)
    reach = head.reach * (1.0 + REACH_RATE * voice * (missed - (1.0 - COVERAGE)))
    head.reach = max(reach, LEAST_REACH)

    head.steps += 1.0
    pace = max(math.sqrt(nearness(head.steps, SETTLING)), LEAST_PACE)
    blame = where_positive(units, load(head.shift)) * (HIDDEN_RATE * pace * error)
    store(head.weights, load(head.weights) + outer(inputs, blame))
    too_low = SHIFT_RATE * pace * error
    store(head.shift, load(head.shift) + units * too_low)
    store(head.direct_shift, load(head.direct_shift) + inputs * too_low)
    size = min(abs(error) / verdict.deviation, LARGEST_ERROR)
    too_narrow = STRETCH_RATE * pace * (size - MEAN_ERROR - verdict.stretch)
    store(head.stretch, load(head.stretch) + units * too_narrow)
    store(head.direct_stretch, load(head.direct_stretch) + inputs * too_narrow)
    _track_inputs(head, inputs, voice)


@step
def _track_inputs(head: Record, inputs: Vector, voice: float) -> None:
    rate = voice * max(1.0 / (head.steps + INPUT_PRIOR), INPUT_RATE)
    deviation = with_lane(inputs, 0, 0.0) / load(head.gain)
    variance = load(head.variance) + (deviation * deviation - load(head.variance)) * rate
    store(head.centre, load(head.centre) + deviation * rate)
    store(head.variance, with_lane(variance, 0, 1.0))
    store(head.gain, INPUT_SIZE / root(variance + INPUT_FLOOR))


@step
def _deviation(user: Record, item: Record, visit: Visit) -> float:
    """From counts, which is far cheaper than reading two covariances, and outlasts a refit."""
    noise = (1.0 + user.excess_noise) * (1.0 + item.excess_noise)
    unknown = openness(user) + openness(item) + (1.0 - visit.fade * visit.fade) / 2
    return math.sqrt(noise + STRANGENESS * unknown)


@step
def _signals(
    state: State, user: Record, item: Record, expected: Forecast, visit: Visit, time: float
) -> Vector:
    """What the head sees. Counts and gaps come at several scales, in place of their logarithms."""
    total, parts = expected.total, parts_of(state, expected)
    known = 1.0 if user.count else 0.0
    last, earlier = known * (visit.last - total), known * (visit.earlier - total)
    seconds, minutes = nearness(visit.gap, 2.0), nearness(visit.gap, 100.0)
    forecast = (
        0.0,  # The lane of the bias.
        total,
        2.0 * parts.user,
        4.0 * visit.mood,
        2.0 * (parts.item + expected.genre_level),
        2.0 * parts.affinity,
        4.0 * expected.liking,
    )
    of_visit = (
        2.0 * seconds,
        2.0 * minutes,
        2.0 * nearness(visit.gap, 1e5),
        last,
        seconds * last,
        last if abs(visit.last - visit.earlier) < SAME else 0.0,
        0.5 * earlier,
        0.5 * visit.last_error,
        0.5 * minutes * visit.last_error,
        0.5 * visit.earlier_error,
    )
    of_user = (
        2.0 * nearness(user.count, 3.0),
        2.0 * nearness(user.count, 60.0),
        2.0 * min(user.excess_noise, 2.0),
        known * (user.average - total),
        2.0 * (user.recent - user.average),
        3.0 * user.top_share,
        3.0 * user.repeat_share,
        2.0 * nearness(user.streak, 10.0),
        2.0 * user.haste,
    )
    of_item = (
        2.0 * nearness(item.count, 3.0),
        2.0 * nearness(item.count, 60.0),
        2.0 * min(item.excess_noise, 2.0),
        item.average - parts.item,
        2.0 * item.top_share,
        0.5 * item.last_error * nearness(gap_between(item.time, time), 1e5),
    )
    return vector(forecast + of_visit + of_user + of_item)
