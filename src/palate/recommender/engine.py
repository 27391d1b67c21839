"""Everything that a recommender has learned, and each way of changing it.

Input is valid by the time that it gets here, and the caller holds the lock.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from palate.compiled import Floats, Indices, specialised
from palate.data import Catalog, Ratings, Scale
from palate.history.growth import empty_history, with_room, with_rows
from palate.history.listing import own_entries
from palate.history.views import add_views, remove_views
from palate.models import Model, loops
from palate.models.contract import Room
from palate.models.loops import IGNORED, NEW, NO_ROOM, Batch
from palate.models.predictor import CHUNK, Predictor
from palate.progress import task
from palate.ranking import learning
from palate.recommender.shelf import Shelf

SPARE = 256  # Single ratings between one making of room and the next.


class Engine:
    def __init__(self, model: Model[Any], scale: Scale, catalog: Catalog) -> None:
        self.scale = scale
        self.predictor = Predictor(model, scale, catalog)
        self.seen = empty_history(scale)
        self.ranker = learning.start()
        self.shelf = Shelf()
        self.stale = False  # Whether removed ratings still bear on items, links or trends.
        self.list_all: Callable[..., None] | None = None
        self._spare = 0
        self._stock(catalog)

    @cached_property
    def guess_one(self) -> Callable[..., tuple[float, float, float, bool, bool]]:
        predictor = self.predictor
        return specialised(loops.guess_one, predictor.state, predictor.history, 0, 0, 0.0)

    @cached_property
    def _rate_one(self) -> Callable[..., int]:
        predictor = self.predictor
        return specialised(
            loops.rate_one, predictor.state, predictor.history, False, 0, 0, 0.0, 0.0
        )

    @cached_property
    def _follow_one(self) -> Callable[..., None]:
        return specialised(learning.follow_one, self.ranker, 0, 0, 0.0, 0.0, 0)

    def rate(self, user_id: str, item_id: str, rating: float, time: float) -> int:
        """Learn one rating, and say what became of it."""
        user, item = self._name_one(user_id, item_id)
        predictor = self.predictor
        positional = predictor.model.positional
        while (
            outcome := self._rate_one(
                predictor.state, predictor.history, positional, user, item, rating, time
            )
        ) == NO_ROOM:
            predictor.history = with_room(predictor.history, np.array([user], np.int32))
        low, high = self.scale
        self._follow_one(self.ranker, user, item, (rating - low) / (high - low), time, outcome)
        return outcome

    def learn(self, ratings: Ratings, *, fit: bool = False) -> int:
        """Learn a batch, and say how many of its ratings were news."""
        batch = self.predictor.admit(ratings)
        self.make_room(self.predictor.reserve(0))
        learn = self.predictor.fit if fit else self.predictor.learn
        before = self.predictor.learned
        # The ranker needs only each rating's outcome, so it follows a step behind on another core.
        with ThreadPoolExecutor(1) as ranker, task("Learning", len(ratings)) as advance:
            jobs = []
            for start, stop, outcomes, _ in learn(batch):
                jobs.append(ranker.submit(self.follow, batch.rows(start, stop), outcomes))
                advance(stop - start)
            for job in jobs:
                job.result()
        return self.predictor.learned - before

    def see_one(self, user_id: str, item_id: str, time: float) -> None:
        user, item = self._name_one(user_id, item_id)
        users, items, fresh = np.array([user], "i4"), np.array([item], "i4"), np.zeros(1, np.bool_)
        self.seen = with_room(self.seen, users)
        add_views(self.seen, self.predictor.history, users, items, np.array([time]), fresh)
        self._follow_one(self.ranker, user, item, math.nan, time, NEW if fresh[0] else IGNORED)

    def see(self, views: Ratings, *, follow: bool = True) -> None:
        """Record purchases or views, whose ratings are NaN."""
        batch = self.predictor.name(views)
        self.make_room(self.predictor.reserve(0))
        self.seen = with_room(self.seen, batch.users)
        fresh = np.zeros(len(views), np.bool_)
        add_views(self.seen, self.predictor.history, batch.users, batch.items, batch.times, fresh)
        if follow:
            self.follow(batch, np.where(fresh, NEW, IGNORED).astype(np.int8))

    def follow(self, picks: Batch, outcomes: np.ndarray) -> None:
        """Let the ranker learn from picks whose ids have rows."""
        for start in range(0, len(outcomes), CHUNK):
            rows = picks.rows(start, start + CHUNK)
            room = Room(len(self.predictor.users), len(self.predictor.items), len(rows.users))
            self.ranker = learning.reserve(self.ranker, room)
            learning.follow_all(self.ranker, rows, outcomes[start : start + CHUNK], *self.scale)

    def unrate(self, user: int, items: Indices) -> int:
        """Remove some of a user's ratings, and say how many there were."""
        predictor = self.predictor
        removed = loops.unrate_all(predictor.state, predictor.history, user, items)
        if removed:
            self._rebuild_user(user)
        return removed

    def forget(self, user_id: str) -> float:
        """Remove all of a user's own. Give the time of their latest pick, or minus infinity."""
        predictor = self.predictor
        user = predictor.users.indices[user_id]
        items, _, times = self.picks_of(user)
        loops.unrate_all(predictor.state, predictor.history, user, items[::-1].copy())
        remove_views(self.seen, user)
        self._rebuild_user(user)
        predictor.users.erase(user_id)
        return float(np.fmax.reduce(times, initial=-math.inf))

    def describe(self, changes: Catalog) -> bool:
        """Take in changes to the catalogue. Say whether the model must now replay its history."""
        changed = self.predictor.describe(changes)
        self._stock(changes)
        return changed and self.predictor.model.positional

    def picks_of(self, user: int) -> tuple[Indices, Floats, Floats]:
        """The items that a user has seen or rated, oldest first, with likings and times."""
        seen, rated = own_entries(self.seen, user), own_entries(self.predictor.history, user)
        low, high = self.scale
        likings = np.r_[np.full(len(seen), math.nan), (rated["rating"] - low) / (high - low)]
        both = np.concatenate([seen, rated])
        untimed = np.isnan(both["time"]).any()
        serials = np.r_[seen["serial"], np.maximum.accumulate(rated["serial"])]
        order = np.argsort(serials if untimed else both["time"], kind="stable")
        return both["item"][order], likings[order], both["time"][order]

    def make_room(self, room: Room) -> None:
        """Give the views and the ranker the room that the predictor has."""
        self._spare = 0
        self.seen = with_rows(self.seen, room.users, room.items)
        self.ranker = learning.reserve(self.ranker, room)

    def _name_one(self, user_id: str, item_id: str) -> tuple[int, int]:
        """The indices of a pair, with room for one more pick."""
        predictor = self.predictor
        if not self._spare:
            self.make_room(predictor.reserve(SPARE, new_ids=SPARE))
            self._spare = SPARE
        self._spare -= 1
        return predictor.users.add(user_id), predictor.items.add(item_id)

    def _rebuild_user(self, user: int) -> None:
        self.stale = True
        self.predictor.model.rebuild_user(self.predictor.state, self.predictor.history, user)
        learning.retrace(self.ranker, user, *self.picks_of(user))

    def _stock(self, changes: Catalog) -> None:
        items = self.predictor.items.find_all(changes.frame["item"])
        self.make_room(self.predictor.reserve(0))
        self.shelf.stock(changes, items)
        learning.copy_genres(self.ranker, self.predictor.history, items)
        available = changes.frame["available"]
        stated = items[available.is_not_null().to_numpy()]
        withdrawn, now = self.ranker.items["withdrawn"], ~available.drop_nulls().to_numpy()
        self.ranker.totals["withdrawn"] += now.sum() - withdrawn[stated].sum()
        withdrawn[stated] = now
