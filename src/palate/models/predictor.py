"""A model at work: its state, the history that it reads, and the ids of both."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from palate.compiled import Table, on_all_cores
from palate.data import Catalog, Ratings, Scale
from palate.errors import InputError
from palate.history import Ids
from palate.history.growth import empty_history, with_genres, with_room, with_rows
from palate.models import loops
from palate.models.contract import NEVER, Model, Room, for_another_thread
from palate.models.loops import GUESS, Batch

CHUNK = 1 << 16  # Rows in one call of a kernel: few enough to stay in cache and to heed Ctrl-C.


class Learned(NamedTuple):
    """A stretch of a batch that has just been learned."""

    start: int
    stop: int
    outcomes: Table
    guesses: Table


class Predictor:
    """Runs a model over batches of ratings, making room and refitting as it goes."""

    def __init__(self, model: Model[Any], scale: Scale, catalog: Catalog | None = None) -> None:
        self.model = model
        self.users, self.items, self.genres = Ids(), Ids(), Ids(())
        self.history = empty_history(scale)
        self.state = model.start(self.history)
        self.describe(catalog or Catalog())
        if model.needs_genres and not self.genres:
            raise InputError(
                f"{model.name} compares genres, and no item has any. Give a file with the columns "
                "item and genres: --items FILE, or items=palate.read_items(FILE)."
            )

    @property
    def learned(self) -> int:
        """How many ratings were ever learned."""
        return int(self.history.totals["learned"][0])

    @property
    def refit_due(self) -> bool:
        return self.learned >= self.model.next_refit(self.state)

    def admit(self, ratings: Ratings) -> Batch:
        """Give the ratings' ids their indices, and make room for them in the history."""
        batch = self.name(ratings)
        self.history = with_room(self.history, batch.users)
        return batch

    def name(self, ratings: Ratings) -> Batch:
        """Give the ratings' ids their indices."""
        with self.adding_ids():
            users = self.users.add_all(ratings.user_ids, ratings.users)
            items = self.items.add_all(ratings.item_ids, ratings.items)
        return Batch.of(users, items, ratings.values, ratings.times)

    @contextmanager
    def adding_ids(self) -> Iterator[None]:
        """Give rows to the ids that are added in the block, or take them back if that fails."""
        users, items = len(self.users), len(self.items)
        try:
            yield
            self.reserve(0)
        except BaseException:
            self.users.truncate(users)
            self.items.truncate(items)
            raise

    def look_up(self, ratings: Ratings) -> Batch:
        """The ratings as a batch to predict, with unknown ids as the stranger."""
        users = self.users.find_all(ratings.user_ids)[ratings.users]
        items = self.items.find_all(ratings.item_ids)[ratings.items]
        return Batch.of(users, items, ratings.values, ratings.times)

    def reserve(self, ratings: int, new_ids: int = 0) -> Room:
        """Make room for every id so far and `new_ids` more, and for that many more ratings."""
        room = Room(len(self.users) + new_ids, len(self.items) + new_ids, ratings)
        self.history = with_rows(self.history, room.users, room.items)
        self.state = self.model.reserve(self.state, self.history, room)
        return room

    def learn(self, batch: Batch, *, guess: bool = False, refit: bool = True) -> Iterator[Learned]:
        """Learn an admitted batch, a stretch at a time.

        With `guess`, each rating is predicted just before it is learned. With `refit`, refits run
        as they fall due, at the same points however the ratings are batched.
        """
        start = 0
        while start < len(batch.users):
            if refit and self.refit_due:
                self.refit()
            rows = batch.rows(start, start + CHUNK)
            self.reserve(len(rows.users))
            outcomes = np.empty(len(rows.users), np.int8)
            guesses = np.empty(len(outcomes) if guess else 0, GUESS)
            until = self.model.next_refit(self.state) if refit else NEVER
            done = loops.rate_all(
                self.state, self.history, self.model.positional, rows, until, outcomes, guesses
            )
            yield Learned(start, start + done, outcomes[:done], guesses[:done])
            start += done

    def fit(self, batch: Batch) -> Iterator[Learned]:
        """Learn an admitted batch with no refits on the way, and one at the end."""
        yield from self.learn(batch, refit=False)
        self.refit()

    def refit(self) -> None:
        self.state = self.model.refit(self.state, self.history)

    def guess_all(self, pairs: Batch) -> Table:
        """A `GUESS` for each pair, at its time."""
        guesses = np.empty(len(pairs.users), GUESS)

        def guess_chunk(start: int) -> None:
            rows = pairs.rows(start, start + CHUNK)
            state = for_another_thread(self.state)
            loops.guess_all(state, self.history, rows, guesses[start : start + CHUNK])

        on_all_cores(guess_chunk, range(0, len(guesses), CHUNK))
        return guesses

    def describe(self, catalog: Catalog) -> bool:
        """Take in items and their stated genres. Say whether any rated item's genres changed."""
        names, lists = catalog.frame["item"], catalog.frame["genres"]
        with self.adding_ids():
            items = self.items.add_all(names, np.arange(len(names), dtype=np.int32))
        for genre in catalog.genres:
            self.genres.add(genre)
        self.history, changed = with_genres(
            self.history,
            items[lists.is_not_null().to_numpy()],
            lists.drop_nulls().list.len().cast(pl.Int32).to_numpy(writable=True),
            self.genres.find_all(lists.explode().drop_nulls()),
        )
        self.reserve(0)
        return changed
