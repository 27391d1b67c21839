"""The public object. It checks what callers give it, holds the lock, and hands the work on."""

import logging
import os
import threading
from dataclasses import replace
from math import isnan
from time import time as now
from typing import Any, Self

import numpy as np
import polars as pl

from palate.data import (
    Catalog,
    Personal,
    Ratings,
    Scale,
    as_id,
    as_time,
    read_items,
    read_pairs,
    read_ratings,
)
from palate.data.scale import FIVE_STARS
from palate.data.wording import counted
from palate.errors import InputError
from palate.history import STRANGER
from palate.models import Model, resolve
from palate.models.loops import IGNORED
from palate.ranking.lists import Query
from palate.recommender import batches, guests, insight, listing, model_file, packing, queries
from palate.recommender.engine import Engine
from palate.recommender.erasures import Erasures
from palate.recommender.replay import as_table, replayed
from palate.recommender.results import BASES, Cycle, Explanation, Prediction, Recommendation

PLAIN_NUMBERS = (float, int)


class Recommender:
    """Predicts ratings and recommends items, learning from each rating the moment it arrives.

    `model` is a name or an object from `palate.models`. `items` is a catalogue, or anything that
    `read_items` takes. `scale` is the lowest and highest rating: by default those of the first
    `fit`, or else 1 to 5. Ids are text, and `7` is `"7"`. Every `at` is a time, and defaults to
    now. Bad input raises `InputError` and changes nothing. Threads may share a recommender.

    >>> rec = Recommender("blend")
    >>> rec.rate("ann", "alien", 5); rec.rate("ann", "heat", 4); rec.rate("bob", "alien", 4)
    >>> rec.predict("bob", "heat")
    Prediction(rating=3.5, low=None, high=None, basis='both')
    >>> [(found.item, found.because) for found in rec.recommend("bob")]
    [('heat', 'you liked alien')]
    """

    def __init__(
        self,
        model: str | Model[Any] = "taste",
        items: Any = None,
        scale: tuple[float, float] | None = None,
    ) -> None:
        catalog = Catalog() if items is None else read_items(items)
        start = FIVE_STARS if scale is None else Scale.stated(scale)
        self._engine = Engine(resolve(model), start, catalog)
        self._erasures = Erasures()
        self._scale_is_fixed = scale is not None
        self._lock = threading.RLock()

    def __repr__(self) -> str:
        return f"<Recommender: {self.model.label}, {len(self):,} ratings from {self.scale}>"

    def __len__(self) -> int:
        """How many ratings it holds."""
        return int(self._engine.predictor.history.totals["count"][0])

    def __bool__(self) -> bool:
        return True

    @property
    def model(self) -> Model[Any]:
        return self._engine.predictor.model

    @property
    def scale(self) -> Scale:
        return self._engine.scale

    @property
    def catalog(self) -> Catalog:
        with self._lock:
            return self._engine.shelf.catalog

    @property
    def refit_due(self) -> bool:
        """Whether `refit` is worth calling: the ratings have grown, or some were removed."""
        with self._lock:
            return self._engine.stale or self._engine.predictor.refit_due

    # Learning

    def fit(self, ratings: Any) -> Self:
        """Start afresh from these ratings. The catalogue, the scale and erasures are kept."""
        with self._lock:
            table = self._admissible(ratings, self.scale if self._scale_is_fixed else None)
            engine = Engine(self.model, table.scale, self.catalog)
            engine.learn(table, fit=True)
            self._engine = engine
            self._scale_is_fixed |= len(table) > 0
        return self

    def learn(self, ratings: Any) -> Self:
        """Add ratings, as `read_ratings` takes them. Refits run as they fall due."""
        with self._lock:
            table = self._admissible(ratings, self.scale)
            if self.refit_due:
                self.refit()
            self._engine.learn(batches.without_repeats(self._engine.predictor, table))
        return self

    def rate(self, user: Any, item: Any, rating: float, at: Any = None) -> None:
        """Learn one rating at once. It replaces an earlier one of that item. It never refits."""
        time = now() if at is None else as_time(at)
        with self._lock:
            scale = self._engine.scale
            if type(rating) not in PLAIN_NUMBERS or not scale.low <= rating <= scale.high:
                rating = scale.checked(rating)
            if (
                at is not None
                and self._erasures.times
                and time <= self._erasures.time_of(as_id(user))
            ):
                return
            if self._engine.rate(user, item, float(rating), time) == IGNORED and at is None:
                # What is said now stands, even if the stored rating came from a fast clock.
                self._engine.rate(user, item, float(rating), self.latest(user, item) or time)

    def seen(self, user: Any, item: Any, at: Any = None) -> None:
        """Record a purchase or a view. It hides the item and feeds ranking, but no prediction."""
        row = as_id(user), as_id(item), now() if at is None else as_time(at)
        with self._lock:
            if at is None or row[2] > self._erasures.time_of(row[0]):
                self._engine.see_one(*row)

    def seen_many(self, pairs: Any) -> None:
        """`seen` for each row of users, items and, optionally, times."""
        table = read_pairs(pairs)
        with self._lock:
            views = self._spared(batches.as_views(table, self.scale))
            timed = replace(views, times=np.nan_to_num(views.times, nan=now()))
            self._engine.see(self._engine.predictor.name(timed))

    def update_items(self, items: Any) -> None:
        """Add items, or change the titles, genres or availability that `items` states."""
        changes = items if isinstance(items, Catalog) else read_items(items).as_changes()
        clears_genres = (changes.frame["genres"].list.len() == 0).any()
        with self._lock:
            if (
                clears_genres
                and self.model.needs_genres
                and not self.catalog.updated(changes).genres
            ):
                raise InputError(f"{self.model.name} needs genres, and this would leave none.")
            if self._engine.describe(changes):
                self._engine = replayed(self._engine)

    def unrate(self, user: Any, item: Any) -> bool:
        """Remove a rating at once, and say whether there was one. A refit becomes due."""
        with self._lock:
            index, rated = self._indices(user, item)
            return self._engine.unrate(index, np.array([rated], np.int32)) > 0

    def forget(self, user: Any, at: Any = None) -> bool:
        """Erase a user at once, and say whether they were known. A refit becomes due.

        From now on, their rows from before `at` are passed over, and so are those with no time.
        """
        user, time = as_id(user), now() if at is None else as_time(at)
        with self._lock:
            known = user in self._engine.predictor.users.indices
            self._erasures.record(user, max(time, self._engine.forget(user)) if known else time)
            return known

    def refit(self, scale: tuple[float, float] | None = None) -> Self:
        """Refit the model to the whole history, and clear every trace of what was removed.

        `scale` changes the scale, to one that holds every rating.
        """
        with self._lock:
            if scale is not None:
                self._engine = replayed(self._engine, Scale.stated(scale))
                self._scale_is_fixed = True
            elif self._engine.stale:
                self._engine = replayed(self._engine)
            else:
                self._engine.predictor.refit()
        return self

    # Asking

    def predict(self, user: Any, item: Any, at: Any = None) -> Prediction:
        """The rating that the user would give the item. Either may be unknown."""
        time = now() if at is None else as_time(at)
        with self._lock:
            predictor = self._engine.predictor
            rating, low, high, known_user, known_item = self._engine.guess_one(
                predictor.state,
                predictor.history,
                predictor.users.find(user),
                predictor.items.find(item),
                time,
            )
        if isnan(low):
            return Prediction(rating, None, None, BASES[known_user][known_item])
        return tuple.__new__(Prediction, (rating, low, high, BASES[known_user][known_item]))

    def predict_many(self, pairs: Any, at: Any = None) -> Any:
        """A frame of `user`, `item` and a `Prediction`'s fields, row for row.

        A `time` column in `pairs` overrides `at`. A pandas or Arrow frame gets one back.
        """
        table, time = read_pairs(pairs), now() if at is None else as_time(at)
        with self._lock:
            found = batches.predictions(self._engine.predictor, table, time)
        return batches.like(pairs, found, row_for_row=True)

    def recommend(
        self,
        user: Any = None,
        n: int = 10,
        *,
        offset: int = 0,
        genres: Any = None,
        among: Any = None,
        exclude: Any = None,
        by: str = "next",
        history: Any = None,
        at: Any = None,
    ) -> list[Recommendation]:
        """The `n` best items that the user has not rated or seen, after the first `offset`.

        An item must have one of `genres`, be `among` those given, and not be in `exclude`. `by` is
        "next" (likely to be picked up, and liked), "rating", "trending" or "popular". In place of
        a user, give the `history` of someone who is not stored: see `match`.
        """
        if user is not None and history is not None:
            raise InputError("Give a user or a history, not both.")
        with self._lock:
            engine, predictor = self._engine, self._engine.predictor
            n = queries.checked_count(n, "n", len(predictor.items))
            if history is None:
                query = self._query(offset, genres, among, exclude, by, at)
                index = STRANGER if user is None else predictor.users.find(user)
                return listing.list_one(engine, predictor.state, predictor.history, query, index, n)
            guest = self.match(history)
            query = self._query(
                offset, genres, among, [*queries.several(exclude), *guest.seen], by, at
            )
            with guests.hosting(engine, guest) as (state, rated):
                return listing.list_one(engine, state, rated, query, STRANGER, n)

    def recommend_many(
        self,
        users: Any = None,
        n: int = 10,
        *,
        offset: int = 0,
        genres: Any = None,
        among: Any = None,
        exclude: Any = None,
        by: str = "next",
        at: Any = None,
    ) -> Any:
        """A frame of `user`, `rank` and a `Recommendation`'s fields. By default, for all users."""
        names = self.users() if users is None else batches.user_column(users)
        with self._lock:
            n = queries.checked_count(n, "n", len(self._engine.predictor.items))
            query = self._query(offset, genres, among, exclude, by, at)
            return batches.like(users, listing.list_many(self._engine, query, names, n))

    def similar(
        self, item: Any, n: int = 10, *, genres: Any = None, among: Any = None, exclude: Any = None
    ) -> list[Recommendation]:
        """Items that people choose together with this one, and then others of its genres."""
        with self._lock:
            predictor = self._engine.predictor
            index = predictor.items.find(item)
            filters = queries.filters_of(self._engine, genres, among, exclude)
            n = queries.checked_count(n, "n", len(predictor.items))
            return listing.list_similar(self._engine, index, filters, n)

    def explain(self, user: Any, item: Any, at: Any = None) -> Explanation:
        """The prediction, with named parts that add up to it."""
        time = now() if at is None else as_time(at)
        with self._lock:
            found = self.predict(user, item, time)
            parts = insight.parts_of(self._engine, *self._indices(user, item), time, found.rating)
        return Explanation(*found, parts)

    def timeline(self, user: Any) -> list[Cycle]:
        """The user's history in five cycles, oldest first, each with its leading genres."""
        with self._lock:
            return insight.timeline_of(self._engine, self._user_index(user))

    def match(self, history: Any) -> Personal:
        """Match one person's ratings to the items, by id or by title, and store nothing.

        `history` is a dict or rows of items and ratings, or an IMDb or Letterboxd export.
        """
        with self._lock:
            read = guests.reader(self._engine, history)
        return read()

    def find(self, text: Any) -> str:
        """The id of the item with this id or title. A near miss is refused, with suggestions."""
        name = as_id(text)
        with self._lock:
            predictor = self._engine.predictor
            known = name in predictor.items.indices
            return name if known else self._engine.shelf.index(predictor).require(name)

    def search(self, text: str, n: int = 10) -> list[str]:
        """The ids of the items that a partial or misspelt title may mean, the likeliest first."""
        with self._lock:
            titles = self._engine.shelf.index(self._engine.predictor)
            n = queries.checked_count(n, "n", len(self._engine.predictor.items))
        return titles.search(str(text), n)

    def title(self, item: Any) -> str | None:
        with self._lock:
            return self._engine.shelf.titles.get(self._engine.predictor.items.find(item))

    def users(self) -> pl.Series:
        """Every user's id, in the order in which they came."""
        with self._lock:
            return pl.Series("user", self._engine.predictor.users.names, pl.String).drop_nulls()

    def ratings(self, user: Any = None) -> pl.DataFrame:
        """The current ratings of one user or of all, oldest first."""
        with self._lock:
            index = None if user is None else self._user_index(user)
            return as_table(self._engine, self._engine.predictor.history, index).to_frame()

    def views(self, user: Any = None) -> pl.DataFrame:
        """What `seen` has recorded, of one user or of all, oldest first."""
        with self._lock:
            index = None if user is None else self._user_index(user)
            return as_table(self._engine, self._engine.seen, index).to_frame().drop("rating")

    def latest(self, user: Any = None, item: Any = None) -> float | None:
        """The Unix time of the latest rating or view: anyone's, a user's, or theirs of `item`.

        With `item`, only a rating counts. It is None with no row, and minus infinity if untimed.
        """
        with self._lock:
            index = None if user is None else self._user_index(user)
            rated = None if item is None else self._indices(user, item)[1]
            return insight.latest_time(self._engine, index, rated)

    def counts(self) -> dict[str, int]:
        """How many `ratings`, `users` and `items` it holds."""
        with self._lock:
            users, items = self._engine.predictor.users, self._engine.predictor.items
            return {"ratings": len(self), "users": len(users.indices), "items": len(items.indices)}

    # Saving

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all. `palate.load` goes on from it, bit for bit."""
        with self._lock:
            model_file.write(self._packed(), path)

    def __getstate__(self) -> packing.Contents:
        with self._lock:
            header, blobs = self._packed()
            return packing.Contents(header, {name: blob.copy() for name, blob in blobs.items()})

    def __setstate__(self, contents: packing.Contents) -> None:
        self._resume(*packing.unpack(contents))

    def _packed(self) -> packing.Contents:
        return packing.pack(self._engine, self._erasures, {"scale_is_fixed": self._scale_is_fixed})

    def _resume(self, engine: Engine, erasures: Erasures, header: dict[str, Any]) -> Self:
        self._engine, self._erasures, self._lock = engine, erasures, threading.RLock()
        self._scale_is_fixed = header["scale_is_fixed"]
        return self

    def _admissible(self, ratings: Any, scale: Scale | None) -> Ratings:
        return self._spared(read_ratings(ratings, scale=scale))

    def _spared(self, rows: Ratings) -> Ratings:
        spared = self._erasures.spares(rows.user_ids, rows.users, rows.times)
        if spared is None:
            return rows
        logging.getLogger("palate").warning(
            "Left out %s of erased users, which had no time or came before the erasure.",
            counted(int((~spared).sum()), "row"),
        )
        return rows.take(spared)

    def _user_index(self, user: Any) -> int:
        return self._engine.predictor.users.find(user)

    def _indices(self, user: Any, item: Any) -> tuple[int, int]:
        return self._user_index(user), self._engine.predictor.items.find(item)

    def _query(self, offset: int, genres: Any, among: Any, exclude: Any, by: str, at: Any) -> Query:
        predictor = self._engine.predictor
        items = len(predictor.items.names)
        return Query(
            queries.order_of(by),
            now() if at is None else as_time(at),
            queries.checked_count(offset, "offset", items),
            items,
            queries.filters_of(self._engine, genres, among, exclude),
        )


def around(engine: Engine) -> Recommender:
    """The recommender of an engine that was fitted elsewhere."""
    return Recommender.__new__(Recommender)._resume(engine, Erasures(), {"scale_is_fixed": True})
