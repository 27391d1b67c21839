"""Everything that a recommender has learned, and each way of changing it.

Input is valid by the time that it gets here, and the caller holds the lock.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from palate.compiled import Floats, Indices, quick_kernel, specialised, wide
from palate.data import Catalog, Ratings, Scale, as_id
from palate.history import History
from palate.history.entries import liking_of
from palate.history.growth import empty_history, make_room, with_room, with_rows
from palate.history.listing import own_entries
from palate.history.views import add_view, add_views, remove_views
from palate.models import Model, loops
from palate.models.contract import Room
from palate.models.loops import IGNORED, NEW, NO_ROOM, Batch
from palate.models.predictor import CHUNK, Predictor
from palate.progress import task
from palate.ranking import learning
from palate.ranking.state import Ranker
from palate.recommender.shelf import Shelf

SPARE = 512  # Single picks between one making of room and the next.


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
        known = self.predictor.state, self.predictor.history, self.ranker
        return specialised(_rate_one, *known, False, 0, 0, 0.0, 0.0)

    @cached_property
    def _see_one(self) -> Callable[..., bool]:
        return specialised(_see_one, self.seen, self.predictor.history, self.ranker, 0, 0, 0.0)

    def rate(self, user_id: object, item_id: object, rating: float, time: float) -> int:
        """Learn one rating, and say what became of it. Its ids are checked only if they are new."""
        predictor = self.predictor
        user, item = predictor.users.find(user_id), predictor.items.find(item_id)
        self._spare = (self._spare or self._make_spare_room()) - 1
        outcome = self._rate_one(
            predictor.state,
            predictor.history,
            self.ranker,
            predictor.model.positional,
            user := user or predictor.users.add(as_id(user_id)),
            item or predictor.items.add(as_id(item_id)),
            rating,
            time,
        )
        if outcome == NO_ROOM:
            predictor.history = with_room(predictor.history, np.array([user], np.int32))
            return self.rate(user_id, item_id, rating, time)
        return outcome

    def learn(self, ratings: Ratings, *, fit: bool = False) -> None:
        batch = self.predictor.admit(ratings)
        self.make_room(self.predictor.reserve(0))
        learn = self.predictor.fit if fit else self.predictor.learn
        # The ranker needs only each rating's outcome, so it follows a step behind on another core.
        with ThreadPoolExecutor(1) as ranker, task("Learning", len(ratings)) as advance:
            jobs = []
            for start, stop, outcomes, _ in learn(batch):
                jobs.append(ranker.submit(self.follow, batch.rows(start, stop), outcomes))
                advance(stop - start)
            for job in jobs:
                job.result()

    def see_one(self, user_id: str, item_id: str, time: float) -> None:
        predictor = self.predictor
        self._spare = (self._spare or self._make_spare_room()) - 1
        user, item = predictor.users.add(user_id), predictor.items.add(item_id)
        while not self._see_one(self.seen, predictor.history, self.ranker, user, item, time):
            self.seen = with_room(self.seen, np.array([user], np.int32))

    def see(self, views: Batch, *, follow: bool = True) -> None:
        """Record purchases or views, whose ratings are NaN."""
        self.make_room(self.predictor.reserve(0))
        self.seen = with_room(self.seen, views.users)
        fresh = np.zeros(len(views.users), np.bool_)
        add_views(self.seen, self.predictor.history, views.users, views.items, views.times, fresh)
        if follow:
            self.follow(views, np.where(fresh, NEW, IGNORED).astype(np.int8))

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

    def _make_spare_room(self) -> int:
        self.make_room(self.predictor.reserve(SPARE, new_ids=SPARE))
        return SPARE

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


@quick_kernel
def _rate_one(
    state: Any,
    history: History,
    ranker: Ranker,
    positional: bool,
    user: int,
    item: int,
    rating: float,
    time: float,
) -> int:
    outcome = loops.rate(state, history, positional, user, item, rating, time)
    if outcome != NO_ROOM:
        learning.follow(ranker, user, item, liking_of(history, rating), time, outcome)
    return outcome


@quick_kernel
def _see_one(
    seen: History, rated: History, ranker: Ranker, user: int, item: int, time: float
) -> bool:
    """Record a view, unless the pool of views must grow first."""
    if not make_room(seen, user):
        return False
    outcome = NEW if add_view(seen, rated, user, item, time) else IGNORED
    learning.follow(ranker, user, item, math.nan, time, wide(outcome))
    return True
