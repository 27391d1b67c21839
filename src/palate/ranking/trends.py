"""Trending: counts of picks that fade, over a day and over a week."""

import math

from palate.compiled import step, wide
from palate.ranking.state import LEADERS, WEEK, Ranker

HALF_LIVES = (86_400.0, 7 * 86_400.0)
# A half-life is never shorter than this many picks. So neither a few ratings after a long silence
# nor a wild timestamp can wipe out what came before.
FEWEST_PICKS = (100.0, 400.0)
UNTIMED_PICKS = (1000.0, 7000.0)  # The half-lives when there are no times.
LARGEST_UNIT = 1e100


@step
def count_pick(ranker: Ranker, item: int, time: float) -> None:
    totals, row = ranker.totals[0], ranker.items[item]
    gap = abs(time - totals.last_time)
    totals.last_time = time
    for span in range(len(HALF_LIVES)):
        if math.isnan(gap):
            totals.unit[span] *= 2 ** (1 / UNTIMED_PICKS[span])
        elif gap:
            totals.unit[span] *= 2 ** min(gap / HALF_LIVES[span], 1 / FEWEST_PICKS[span])
        row.trend[span] += totals.unit[span]
        totals.trend[span] += totals.unit[span]
        if totals.unit[span] > LARGEST_UNIT:
            _rescale(ranker, span)
    _promote(ranker, item)


@step
def share(ranker: Ranker, item: int, span: int) -> float:
    """The item's part of all recent picks."""
    part: float = ranker.items[item].trend[span] / max(ranker.totals[0].trend[span], 1.0)
    return part


@step
def _promote(ranker: Ranker, item: int) -> None:
    """Move the item up among the leaders. Fading never changes their order, so none move down."""
    row, leaders = ranker.items[item], ranker.leaders
    place = wide(row.place) if row.place else LEADERS + 1
    while place > 1 and ranker.items[leaders[place - 2]].trend[WEEK] < row.trend[WEEK]:
        passed = leaders[place - 2]
        ranker.items[passed].place = place if passed and place <= LEADERS else 0
        if place <= LEADERS:
            leaders[place - 1] = passed
        place -= 1
    if place <= LEADERS:
        leaders[place - 1], row.place = item, place


@step
def _rescale(ranker: Ranker, span: int) -> None:
    totals = ranker.totals[0]
    for row in ranker.items:
        row.trend[span] /= totals.unit[span]
    totals.trend[span] /= totals.unit[span]
    totals.unit[span] = 1.0
