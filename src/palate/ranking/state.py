"""What the ranker keeps. It reads nothing else, so it can learn on a core of its own."""

from typing import NamedTuple

import numpy as np

from palate.compiled import Indices, Table, record

TRAIL = 12  # A user's latest picks. Older ones barely bear on the next.
MET_WORDS = 16  # 1,024 bits for each user.
WAYS = 8  # Links in a bucket, which fills one cache line.
LEADERS = 512  # More than all but the keenest users have already rated.
LINKED, TRENDING = 36, 12  # Places on a shortlist. Twice as many find under 1% more hits.
SHORTLIST = LINKED + TRENDING
SIGNALS, CONTEXTS = 12, 4
GRADES = 128  # Of pull, eight to each doubling.
DAY, WEEK = range(2)

TOTALS = record(
    picks="i8",
    liking="f8",
    last_time="f8",
    unit=("f8", 2),  # What a pick adds to a trend now. It grows, in place of all else fading.
    trend=("f8", 2),
    buckets_used="i8",
    withdrawn="i8",  # How many items are unavailable.
    lessons="i8",  # Picks that the mix could have learned from.
    credit="f8",  # It learns from one whenever this reaches 1.
    weights=("f4", (CONTEXTS, SIGNALS)),
    gradient_squares=("f4", (CONTEXTS, SIGNALS)),
)
USER = record(
    time="f8",
    picks="i4",
    tied="i4",  # How many of the latest picks share that time.
    visit="i4",  # How many of them belong to the latest visit.
    items=("i4", TRAIL),  # The latest first.
    liking=("u1", TRAIL),
    met=("u8", MET_WORDS),
)
ITEM = record(
    trend=("f8", 2),
    genres="i8",  # A bit for each, modulo 64.
    born="i8",  # The count of all picks at its first.
    first_bucket="i8",
    picks="i4",
    liking="f4",
    buckets="i4",
    place="i4",  # Among the leaders, from 1, or 0.
    withdrawn="?",
)
BUCKET = record(items=("i4", WAYS), weights=("f4", WAYS))

# Working memory for one list. A row's `near` and `far` are its item's, and are 0 between lists.
# The `linked` column lists the items whose `far` is not.
PULL = record(near="f4", far="f4")
DESK = record(
    heap=("i8", TRENDING),
    reach=("f4", TRAIL),  # What a unit of link from each item on the trail adds to `far`.
    grades=("i4", GRADES),
    genres=("i8", SHORTLIST),
    items=("i4", SHORTLIST),
    signals=("f4", (SIGNALS, SHORTLIST)),
    scores=("f4", SHORTLIST),
    linked_count="i8",
)


class Scratch(NamedTuple):
    desk: Table
    pull: Table
    linked: Indices


class Ranker(NamedTuple):
    totals: Table
    users: Table
    items: Table
    buckets: Table
    leaders: Indices  # The items that trend most over a week, in order.
    scratch: Scratch


def blank_scratch(items: int) -> Scratch:
    return Scratch(np.zeros(1, DESK), np.zeros(items, PULL), np.zeros(items + 1, np.int32))
