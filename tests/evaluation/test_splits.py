import math
from collections import Counter

import pytest

import palate
from palate.evaluation.splits import HOLD_OUTS, random_tenth_of_each_user, split
from tests.streams import random_rows

RATINGS = palate.read_ratings([*random_rows(600, users=25, items=40), ("once", "1", 3, 2e9)])
LATEST = list({row[:2]: row for row in RATINGS.to_frame().rows()}.values())


def rows_of(hold_out, seed=0):
    return [part.to_frame().rows() for part in split(RATINGS, hold_out, seed)]


@pytest.mark.parametrize("hold_out", [*HOLD_OUTS.values(), random_tenth_of_each_user])
def test_a_split_shares_out_each_pairs_latest_rating(hold_out):
    train, test = rows_of(hold_out)
    assert sorted(train + test) == sorted(LATEST)


def test_time_holds_out_the_last_tenth():
    train, test = rows_of(HOLD_OUTS["time"])
    assert len(test) == math.ceil(len(LATEST) / 10)
    assert train[-1][3] <= test[0][3]


@pytest.mark.parametrize("hold_out", [HOLD_OUTS["per-user"], random_tenth_of_each_user])
def test_a_tenth_of_each_user_is_rounded_up_and_spares_single_ratings(hold_out):
    counts = Counter(row[0] for row in LATEST)
    expected = {user: math.ceil(count / 10) for user, count in counts.items() if count > 1}
    assert Counter(row[0] for row in rows_of(hold_out)[1]) == expected


def test_per_user_holds_out_each_users_latest():
    train, test = rows_of(HOLD_OUTS["per-user"])
    assert all(a[3] <= b[3] for a in train for b in test if a[0] == b[0])


def test_the_random_split_follows_its_seed():
    assert rows_of(HOLD_OUTS["random"], 1) == rows_of(HOLD_OUTS["random"], 1)
    assert rows_of(HOLD_OUTS["random"], 1) != rows_of(HOLD_OUTS["random"], 2)
