"""The hold-out protocols: which ratings are learned, and which are scored."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from palate.compiled import Flags
from palate.data import Ratings

TENTH = 10


class Split(NamedTuple):
    train: Ratings
    test: Ratings


def latest_only(ratings: Ratings) -> Ratings:
    """Each pair's latest rating, so that no pair is both learned and scored."""
    pairs = ratings.users.astype(np.int64) << 32 | ratings.items
    ordered = np.sort(pairs)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return ratings
    latest = ~pl.Series(pairs).is_in(pl.Series(repeated).implode()).to_numpy()
    latest[~latest] = pl.Series(pairs[~latest]).is_last_distinct().to_numpy()
    return ratings.take(latest)


def last_tenth(ratings: Ratings, seed: int) -> Flags:
    return np.arange(len(ratings)) >= len(ratings) * (TENTH - 1) // TENTH


def last_tenth_of_each_user(ratings: Ratings, seed: int) -> Flags:
    return _tenth_of_each_user(ratings.users)


def random_tenth(ratings: Ratings, seed: int) -> Flags:
    return np.random.default_rng(seed).permutation(last_tenth(ratings, seed))


def random_tenth_of_each_user(ratings: Ratings, seed: int) -> Flags:
    order = np.random.default_rng(seed).permutation(len(ratings))
    held_out = np.empty(len(ratings), np.bool_)
    held_out[order] = _tenth_of_each_user(ratings.users[order])
    return held_out


HOLD_OUTS = {"time": last_tenth, "per-user": last_tenth_of_each_user, "random": random_tenth}


def split(ratings: Ratings, hold_out: Callable[[Ratings, int], Flags], seed: int) -> Split:
    ratings = latest_only(ratings)
    held_out = hold_out(ratings, seed)
    return Split(ratings.take(~held_out), ratings.take(held_out))


def _tenth_of_each_user(users: np.ndarray) -> Flags:
    """The last ⌈n/10⌉ rows of each user who has two or more."""
    counts = np.bincount(users)
    held = np.where(counts > 1, -(-counts // TENTH), 0)
    position = pl.DataFrame({"user": users}).select(pl.int_range(pl.len()).over("user"))
    held_out: Flags = position.to_series().to_numpy() >= (counts - held)[users]
    return held_out
