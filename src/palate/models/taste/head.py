"""The head: a small network, trained by SGD, that corrects the filter and sets the 80% range.

It learns what a sum of Gaussians cannot say: that ratings pile up at the top of a scale, that
people repeat themselves, or that they rate their favourites first.
"""

import math

import numpy as np

from palate.compiled import Record, Table, aligned_zeros, step
from palate.models.taste.habits import nearness
from palate.models.taste.simd import Vector, load, outer, root, store, where_positive, with_lane
from palate.models.taste.state import HEAD, INPUTS, UNITS

BIAS = 0  # The input that is always 1.

FIRST_WEIGHTS = 0.11  # About 1/√(2·INPUTS), so that each unit starts in its working range.
FIRST_SHIFT = 0.05  # Small, so that units must agree to move a prediction.
HIDDEN_RATE = 0.2  # A unit's gradient passes through its small shift, so this one is large.
SHIFT_RATE = 0.0003  # Small, since the units do the adapting.
STRETCH_RATE = 0.001  # The range has no say in the units, so its own weights must move faster.
SETTLING = 9000.0  # Ratings. The rates then fall as 1/√ratings,
LEAST_PACE = 0.1  # down to this share, so that the head still follows a change.
LARGEST_ERROR = 4.0  # Spreads. One wild rating must not throw the weights.

INPUT_SIZE = 0.5  # The deviation that every input is scaled to.
INPUT_FLOOR = 0.001  # A variance, added so that an input that hardly varies is not magnified.
INPUT_PRIOR = 20.0  # Imagined ratings behind the first estimate of an input's mean and variance.
INPUT_SAMPLING = 16  # Once settled, they are measured on one rating in this many.
INPUT_RATE = 0.0005  # Slow, so that the weights have time to follow.

COVERAGE = 0.8
FIRST_REACH = 1.6  # For a Gaussian, 80% of errors are within 1.6 mean absolute errors,
MEAN_ERROR = 0.57  # and that is 0.8 deviations, of a noise that is half of all the variance.
LEAST_STRETCH = 0.1  # A range never closes,
LEAST_REACH = 0.5  # even when a run of exact predictions has covered more than 80%.
REACH_RATE = 0.003  # Coverage is held to its mark over a few thousand ratings.


def new_head() -> Table:
    """A head that corrects nothing yet, because its units come in pairs that cancel."""
    head, random = aligned_zeros((1,), HEAD), np.random.default_rng(0)
    head["weights"] = np.tile(random.normal(0, FIRST_WEIGHTS, (INPUTS, UNITS // 2)), 2)
    head["shift"] = np.repeat([FIRST_SHIFT, -FIRST_SHIFT], UNITS // 2)
    head["gain"], head["variance"], head["reach"] = 1, INPUT_SIZE**2, FIRST_REACH
    return head


@step
def judge(head: Record, signals: Vector, thought: Record) -> None:
    """Set the thought's `shift` and `stretch`. Each has a linear path beside the ReLU units."""
    inputs = with_lane((signals - load(head.centre)) * load(head.gain), BIAS, 1.0)
    sums = inputs @ load(head.weights)
    units = where_positive(sums, sums)
    thought.shift = units @ load(head.shift) + inputs @ load(head.direct_shift)
    thought.stretch = units @ load(head.stretch) + inputs @ load(head.direct_stretch)
    store(thought.inputs, inputs)
    store(thought.units, units)


@step
def half_range(head: Record, thought: Record, trust: float) -> float:
    stretch = max(MEAN_ERROR + trust * thought.stretch, LEAST_STRETCH)
    half: float = head.reach * stretch * thought.deviation
    return half


@step
def train(head: Record, thought: Record, filter_error: float, voice: float) -> None:
    inputs, units = load(thought.inputs), load(thought.units)
    error = min(max(filter_error - thought.shift, -LARGEST_ERROR), LARGEST_ERROR)
    missed = abs(error) > half_range(head, thought, 1.0)
    reach = head.reach * (1.0 + REACH_RATE * voice * (missed - (1.0 - COVERAGE)))
    head.reach = max(reach, LEAST_REACH)

    head.steps += 1
    pace = max(math.sqrt(nearness(head.steps, SETTLING)), LEAST_PACE)
    blame = where_positive(units, load(head.shift)) * (HIDDEN_RATE * pace * error)
    store(head.weights, load(head.weights) + outer(inputs, blame))
    too_low = SHIFT_RATE * pace * error
    store(head.shift, load(head.shift) + units * too_low)
    store(head.direct_shift, load(head.direct_shift) + inputs * too_low)
    size = min(abs(error) / thought.deviation, LARGEST_ERROR)
    too_narrow = STRETCH_RATE * pace * (size - MEAN_ERROR - thought.stretch)
    store(head.stretch, load(head.stretch) + units * too_narrow)
    store(head.direct_stretch, load(head.direct_stretch) + inputs * too_narrow)
    if head.steps < SETTLING or head.steps % INPUT_SAMPLING == 0:
        _track_inputs(head, inputs, voice)


@step
def _track_inputs(head: Record, inputs: Vector, voice: float) -> None:
    rate = voice * max(1.0 / (head.steps + INPUT_PRIOR), INPUT_RATE)
    deviation = with_lane(inputs, BIAS, 0.0) / load(head.gain)
    variance = load(head.variance) + (deviation * deviation - load(head.variance)) * rate
    store(head.centre, load(head.centre) + deviation * rate)
    store(head.variance, with_lane(variance, BIAS, 1.0))
    store(head.gain, INPUT_SIZE / root(variance + INPUT_FLOOR))
