"""The ranker's life: starting, making room, and following each pick."""

import math
from typing import NamedTuple

import numpy as np

from palate.compiled import Floats, Indices, Record, Table, grown, kernel, step, wide
from palate.dispatch import implements
from palate.history import History
from palate.history.entries import genres_of
from palate.models.contract import Room
from palate.models.loops import LATE, NEW, REPLACED, Batch
from palate.ranking import links, mix, shortlist, trails, trends
from palate.ranking.state import BUCKET, ITEM, LEADERS, TOTALS, USER, Ranker, blank_scratch

# A lesson costs as much as a list. So the mix takes every one at first, and then ever fewer.
ALL_LESSONS, SPARSEST = 2000, 1 / 64


class Rehearsal(NamedTuple):
    """The sieve for a lesson's shortlist. Wrongly dropping a few rivals does a lesson no harm."""

    user: int
    picked: int


@implements(shortlist.admits, Rehearsal)
def _admits(sieve: Rehearsal, ranker: Ranker, item: int) -> bool:
    return (item == sieve.picked) | (not trails.may_have_met(ranker.users[sieve.user], item))


def start() -> Ranker:
    totals = np.zeros(1, TOTALS)
    totals["unit"] = 1
    for signal, weight in mix.FIRST_WEIGHTS.items():
        totals["weights"][..., signal] = weight
    users, items, buckets = (np.zeros(1, kind) for kind in (USER, ITEM, BUCKET))
    return Ranker(totals, users, items, buckets, np.zeros(LEADERS, np.int32), blank_scratch(1))


def reserve(ranker: Ranker, room: Room) -> Ranker:
    items = grown(ranker.items, room.items)
    buckets = min(
        ranker.totals["buckets_used"][0] + room.ratings * links.LARGE,
        room.items * (links.SMALL + links.MEDIUM + links.LARGE),
    )
    enough = len(ranker.scratch.pull) >= len(items)
    return ranker._replace(
        users=grown(ranker.users, room.users),
        items=items,
        buckets=grown(ranker.buckets, buckets),
        scratch=ranker.scratch if enough else blank_scratch(len(items)),
    )


@kernel
def copy_genres(ranker: Ranker, history: History, items: Indices) -> None:
    for item in items:
        bits = 0
        for genre in genres_of(history, item):
            bits |= 1 << (genre & 63)
        ranker.items[item].genres = bits


@kernel
def follow_all(ranker: Ranker, picks: Batch, outcomes: Table, low: float, high: float) -> None:
    """Follow picks, given what the history made of each. A rating of NaN means only seen."""
    for row, outcome in enumerate(outcomes):
        liking = (picks.ratings[row] - low) / (high - low)
        user, item = wide(picks.users[row]), wide(picks.items[row])
        follow(ranker, user, item, liking, picks.times[row], wide(outcome))


@kernel
def retrace(ranker: Ranker, user: int, items: Indices, likings: Floats, times: Floats) -> None:
    """Make a user's trail again from these picks, oldest first. Items learn nothing."""
    trail = ranker.users[user]
    trail.time = trail.picks = trail.tied = trail.visit = 0
    trail.items[:] = 0
    trail.liking[:] = 0
    trail.met[:] = 0
    for row, item in enumerate(items):
        if not trails.revise(trail, wide(item), likings[row]):
            trails.remember(trail, wide(item), likings[row], times[row])


@step
def follow(ranker: Ranker, user: int, item: int, liking: float, time: float, outcome: int) -> None:
    """Follow one pick. `liking` is NaN if the item was only seen."""
    trail, row, totals = ranker.users[user], ranker.items[item], ranker.totals[0]
    # A correction, or the rating of something just bought, is not another pick.
    if outcome < REPLACED or trails.revise(trail, item, liking) or outcome == REPLACED:
        return
    counted = trails.SEEN if math.isnan(liking) else liking
    if outcome == NEW and counted >= trails.LIKED and not time <= trail.time and _is_due(totals):
        _take_lesson(ranker, user, item, time)

    row.born = row.born if row.picks else totals.picks
    row.picks += 1
    row.liking += counted
    totals.picks += 1
    totals.liking += counted
    if outcome == LATE or (trail.picks and time < trail.time):
        trails.meet(trail, item)
    else:
        links.link(ranker, trail, item, time)
        trends.count_pick(ranker, item, time)
        trails.remember(trail, item, liking, time)


@step
def _is_due(totals: Record) -> bool:
    totals.lessons += 1
    totals.credit += min(max(ALL_LESSONS / totals.lessons, SPARSEST), 1.0)
    due: bool = totals.credit >= 1
    totals.credit -= due
    return due


@step
def _take_lesson(ranker: Ranker, user: int, picked: int, time: float) -> None:
    trail, desk = ranker.users[user], ranker.scratch.desk[0]
    shortlist.gather(ranker, trail)
    count = shortlist.draw_up(ranker, Rehearsal(user, picked))
    for place in range(count):
        if desk.items[place] == picked:
            context = mix.context_of(trail, time)
            mix.score(ranker, trail, context, count)
            mix.learn(ranker, context, count, place)
    shortlist.clear(ranker)
