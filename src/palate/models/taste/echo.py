"""The echo: what a user's errors around a time in the past say about another item at that time.

It does for the past what leanings do for the present, and it can use the ratings on both sides.
"""

from palate.compiled import step
from palate.history import History
from palate.history.entries import entries_of
from palate.models.taste.leanings import direction
from palate.models.taste.simd import Vector, load
from palate.models.taste.state import State
from palate.models.taste.visits import first_after

REACH = 20  # Ratings on each side, which bounds the cost however many a user has.
IMAGINED_MATCHES = 4.0  # With no error, so that a single like item cannot decide.


@step
def echo(state: State, history: History, user: int, y: Vector, time: float) -> float:
    """The mean of the nearby errors, weighted by how much their items are like `y`."""
    entries, own = entries_of(history, user), direction(state, y)
    middle, total, weights = first_after(entries, time), 0.0, IMAGINED_MATCHES
    for entry in entries[max(middle - REACH, 0) : middle + REACH]:
        weight = max(own @ direction(state, load(state.items[entry.item].mean)), 0.0) ** 4
        total += weight * state.traces[entry.serial].error
        weights += weight
    return total / weights
