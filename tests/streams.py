"""Small streams of ratings for tests, and the rules for them written out literally."""

import math

import numpy as np
import polars as pl
from hypothesis import strategies as st

import palate
from palate.data import Ratings, Scale
from palate.models import resolve
from palate.models.predictor import Predictor

SCALE = Scale(0.5, 5.0)
USERS = list("abcdef")
GENRES = {
    "1": ["Comedy"],
    "2": ["Comedy", "Drama"],
    "3": ["Drama"],
    "4": ["Action", "Comedy", "Drama"],
    "5": ["Action"],
    "6": [],
    "7": ["Drama", "Action"],
    "8": ["Comedy"],
}
ITEMS = [*GENRES, "uncatalogued"]
STARS = st.sampled_from([0.5, 1.0, 2.0, 2.3, 3.0, 3.5, 4.0, 5.0])

# So few ids and times that ties, re-ratings and late ratings are all common.
ROWS = st.tuples(
    st.sampled_from(USERS), st.sampled_from(ITEMS), STARS, st.integers(0, 12).map(float)
)
STREAMS = st.lists(ROWS, min_size=1, max_size=70)


def catalog(genres=GENRES):
    return palate.read_items(pl.DataFrame({"item": list(genres), "genres": list(genres.values())}))


def random_rows(count, users, items, seed=0):
    """Rows in time order, with ties and re-ratings."""
    rng = np.random.default_rng(seed)
    columns = (
        [f"u{user}" for user in rng.integers(users, size=count)],
        [str(item) for item in rng.integers(1, items + 1, size=count)],
        (rng.integers(1, 11, size=count) / 2).tolist(),
        (1e9 + np.cumsum(rng.choice([0, 30, 5000], size=count))).tolist(),
    )
    return list(zip(*columns, strict=True))


def as_given(rows, scale=SCALE):
    """`Ratings` of exactly these rows, in this order, as they might arrive one by one."""
    users, items, values, times = ([row[column] for row in rows] for column in range(4))
    user_ids, users = np.unique(np.array(users, str), return_inverse=True)
    item_ids, items = np.unique(np.array(items, str), return_inverse=True)
    return Ratings(
        users.astype(np.int32),
        items.astype(np.int32),
        np.array(values, float),
        np.array(times, float),
        pl.Series(user_ids),
        pl.Series(item_ids),
        scale,
    )


def predictor_of(model, genres=GENRES):
    return Predictor(resolve(model), SCALE, catalog(genres))


def stream(predictor, rows):
    """Learn the rows, and give the guess made before each."""
    learned = predictor.learn(predictor.admit(as_given(rows)), guess=True)
    return np.concatenate([part.guesses for part in learned])


class Ledger:
    """Who rated what, kept slowly and plainly. `rated[user]` lists (item, rating, time)."""

    def __init__(self):
        self.rated = {}

    def rate(self, user, item, rating, time):
        for _, old_rating, old_time in [row for row in self.rated.get(user, []) if row[0] == item]:
            if time < old_time or (rating == old_rating and not time > old_time):
                return
            self.unrate(user, item)
        rows = self.rated.setdefault(user, [])
        position = len(rows)
        while position and rows[position - 1][2] > time:
            position -= 1
        rows.insert(position, (item, rating, time))

    def unrate(self, user, item):
        self.rated[user] = [row for row in self.rated.get(user, []) if row[0] != item]

    def by(self, user):
        return {item: rating for item, rating, _ in self.rated.get(user, [])}

    def of(self, item):
        return {user: self.by(user)[item] for user in self.rated if item in self.by(user)}

    def mean(self, ratings=None):
        """The mean of some ratings, or else of all, or else the middle of the scale."""
        everything = [row[1] for rows in self.rated.values() for row in rows]
        values = list((ratings or {}).values()) or everything or SCALE
        return math.fsum(values) / len(values)
