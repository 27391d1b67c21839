"""Running summaries of a user's or an item's ratings. They are the head's inputs."""

from palate.compiled import Record, step
from palate.history import History
from palate.models.taste.state import State
from palate.models.taste.units import in_spreads
from palate.models.taste.visits import gap_between

HABIT_MEMORY = 60.0  # Ratings. A habit is an average over about this many.
RECENT_RATE = 0.2  # "Recent" is the last five ratings or so.
SAME = 0.05  # Spreads. Units move a little, so equal ratings are only nearly equal in them.
HASTE_SECONDS = 20.0  # About what it takes to find and judge an item.


@step
def remember(state: State, history: History, row: Record, entry: Record, error: float) -> None:
    """Count the newest rating, and add it to the habits."""
    value, gap = in_spreads(state, entry.rating), gap_between(row.time, entry.time)
    row.count += 1
    rate = _habit_rate(row)
    row.average += rate * (value - row.average)
    row.recent += RECENT_RATE * (value - row.recent)
    row.top_share += rate * (_top(history, entry.rating) - row.top_share)
    row.repeat_share += rate * ((abs(value - row.last) < SAME) - row.repeat_share)
    row.haste += RECENT_RATE * (nearness(gap, HASTE_SECONDS) - row.haste)
    row.earlier, row.last, row.last_error = row.last, value, error
    row.last_item, row.time = entry.item, entry.time


@step
def amend(state: State, history: History, row: Record, old: float, new: float, last: bool) -> None:
    """Change a remembered rating. `last` says whether it is the latest one."""
    change, rate = (new - old) / state.overall[0].spread, _habit_rate(row)
    row.average += rate * change
    row.top_share += rate * (_top(history, new) - _top(history, old))
    if last:
        row.recent += RECENT_RATE * change
        row.last += change
        row.last_error += change


@step
def nearness(amount: float, half: float) -> float:
    """1 at no amount, a half at `half`, and 0 at infinity."""
    return half / (half + amount)


@step
def _habit_rate(row: Record) -> float:
    rate: float = 1.0 / (1.0 + min(row.count, HABIT_MEMORY))
    return rate


@step
def _top(history: History, rating: float) -> float:
    return 1.0 if rating == history.totals[0].high else 0.0
